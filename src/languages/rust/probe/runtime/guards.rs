//! Stands in for the C library's functions that reach outside the process. The linker prefers these, so they guard the
//! standard library and every dependency too. Between cases they pass each call on.

use crate::{locked, obstruct};
use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

const THREAD_PATIENCE_MILLIS: usize = 100;

/// A token for each thread of this case, which the thread holds too for as long as it runs.
static THREADS: Mutex<Vec<Arc<()>>> = Mutex::new(Vec::new());
static GREEDY: AtomicBool = AtomicBool::new(false);
static SLEPT_MICROS: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// The code under test started this thread, which stays guarded if it outlives its case.
    static IS_STRAY: Cell<bool> = const { Cell::new(false) };
    static IS_WAITING: Cell<bool> = const { Cell::new(false) };
}

/// A thread that outlives its case might do anything once the test runs unconfined.
pub(crate) fn await_threads() {
    let is_busy = || locked(&THREADS).iter().any(|token| Arc::strong_count(token) > 1);
    IS_WAITING.with(|waiting| waiting.set(true));
    for _ in (0..THREAD_PATIENCE_MILLIS).take_while(|_| is_busy()) {
        std::thread::sleep(Duration::from_millis(1));
    }
    IS_WAITING.with(|waiting| waiting.set(false));
    if is_busy() {
        obstruct("effect", "leaves a thread running");
    }
    locked(&THREADS).clear();
}

/// Which of the probe's surroundings this is. It is first asked between cases, where reading a variable is no hazard.
fn world() -> usize {
    static WORLD: AtomicUsize = AtomicUsize::new(usize::MAX);
    if WORLD.load(Relaxed) == usize::MAX {
        let world = std::env::var("TESTLOOP_PROBE_WORLD").ok().and_then(|text| text.parse().ok());
        WORLD.store(world.unwrap_or(0), Relaxed);
    }
    WORLD.load(Relaxed)
}

pub(crate) fn reset() {
    world();
    GREEDY.store(false, Relaxed);
    SLEPT_MICROS.store(0, Relaxed);
}

pub(crate) fn was_greedy() -> bool {
    GREEDY.load(Relaxed)
}

#[cfg(not(any(all(target_os = "linux", target_env = "gnu"), target_os = "macos", unguarded)))]
compile_error!("testloop has no guards for Rust on this system. Set allow_side_effects to run without them.");

#[cfg(any(all(target_os = "linux", target_env = "gnu"), target_os = "macos"))]
mod c_library {
    use super::*;
    use crate::{drain, volatile, RUNNING};
    use std::ffi::CStr;

    const NOT_PERMITTED: isize = 1;
    const NEXT_LIBRARY: isize = -1;
    const LONGEST_SLEEP_MICROS: usize = 5000;
    /// About what the system makes of a shorter one, so a loop that polls is ended after a few turns.
    const SHORTEST_SLEEP_MICROS: usize = 500;

    extern "C" {
        fn dlsym(library: isize, name: *const u8) -> usize;
        #[cfg_attr(target_os = "macos", link_name = "__error")]
        fn __errno_location() -> *mut i32;
    }

    /// Every function here takes at most six words, in registers, and returns one.
    type Words = [usize; 6];
    type Original = unsafe extern "C" fn(usize, usize, usize, usize, usize, usize) -> isize;

    /// `guard` gives the result, or nothing to let the call through.
    macro_rules! stand_in {
        ($($name:ident)* => $guard:expr) => {$(
            #[no_mangle]
            unsafe extern "C" fn $name(a: usize, b: usize, c: usize, d: usize, e: usize, f: usize) -> isize {
                static ORIGINAL: AtomicUsize = AtomicUsize::new(0);
                let guard: fn(Words) -> Option<isize> = $guard;
                if is_guarded() {
                    if let Some(result) = guard([a, b, c, d, e, f]) {
                        return result;
                    }
                }
                if ORIGINAL.load(Relaxed) == 0 {
                    ORIGINAL.store(dlsym(NEXT_LIBRARY, concat!(stringify!($name), "\0").as_ptr()), Relaxed);
                }
                match std::mem::transmute::<usize, Option<Original>>(ORIGINAL.load(Relaxed)) {
                    Some(original) => original(a, b, c, d, e, f),
                    None => -1,
                }
            }
        )*};
    }

    fn is_guarded() -> bool {
        IS_STRAY.with(Cell::get) || (RUNNING.load(Relaxed) && !IS_WAITING.with(Cell::get))
    }

    type Start = unsafe extern "C" fn(usize) -> usize;

    #[no_mangle]
    unsafe extern "C" fn pthread_create(thread: usize, attributes: usize, start: Start, argument: usize) -> i32 {
        unsafe extern "C" fn start_stray(parcel: usize) -> usize {
            let (start, argument, _token) = *Box::from_raw(parcel as *mut (Start, usize, Arc<()>));
            IS_STRAY.with(|stray| stray.set(true));
            start(argument)
        }
        let create: unsafe extern "C" fn(usize, usize, Start, usize) -> i32 =
            std::mem::transmute(dlsym(NEXT_LIBRARY, b"pthread_create\0".as_ptr()));
        if !is_guarded() {
            return create(thread, attributes, start, argument);
        }
        let token = Arc::new(());
        locked(&THREADS).push(token.clone());
        create(thread, attributes, start_stray, Box::into_raw(Box::new((start, argument, token))) as usize)
    }

    fn refuse(what: &str, failure: isize) -> Option<isize> {
        obstruct("effect", what);
        drain();
        // SAFETY: the C library gives each thread its own errno.
        unsafe { *__errno_location() = NOT_PERMITTED as i32 };
        Some(failure)
    }

    fn note(what: &'static str) -> Option<isize> {
        volatile(what);
        None
    }

    fn refuse_file(flags: usize) -> Option<isize> {
        refuse(if flags & 3 == 0 { "reads files" } else { "writes files" }, -1)
    }

    stand_in!(open open64 => |words| refuse_file(words[1]));
    stand_in!(openat openat64 => |words| refuse_file(words[2]));
    stand_in!(stat stat64 lstat lstat64 fstatat fstatat64 statx access readlink => |_| refuse("reads files", -1));
    stand_in!(opendir realpath fopen fopen64 => |_| refuse("reads files", 0));
    stand_in!(
        creat creat64 truncate truncate64 unlink unlinkat remove rmdir mkdir mkdirat mkfifo mkstemp rename renameat
        link linkat symlink symlinkat chmod fchmodat chown lchown utimes utimensat
        => |_| refuse("writes files", -1)
    );
    stand_in!(socket connect bind getaddrinfo => |_| refuse("uses the network", -1));
    stand_in!(fork execv execve execvp system => |_| refuse("starts a process", -1));
    stand_in!(posix_spawn posix_spawnp pidfd_spawnp => |_| refuse("starts a process", NOT_PERMITTED));
    stand_in!(popen => |_| refuse("starts a process", 0));
    stand_in!(kill killpg => |_| refuse("signals a process", -1));
    stand_in!(setenv unsetenv putenv chdir chroot => |_| refuse("changes the environment", -1));
    stand_in!(read readv => |words| if words[0] as i32 == 0 { refuse("reads standard input", -1) } else { None });
    stand_in!(getcwd getpid getuid gethostname isatty sched_getaffinity => |_| note("the environment"));
    stand_in!(clock_gettime gettimeofday time => |_| note("the clock"));
    stand_in!(getenv => |words| variable(words[0]));
    stand_in!(nanosleep => |words| sleep(words[0]));
    stand_in!(clock_nanosleep => |words| sleep(words[2]));
    stand_in!(getrandom => |words| random(words[0], words[1], words[2] as u32));
    stand_in!(getentropy => |words| if words[1] == 16 { None } else { note("randomness") });

    /// The standard library asks for 16 bytes, without blocking, to key its hash maps. Fixed keys make a search repeat.
    fn random(buffer: usize, length: usize, flags: u32) -> Option<isize> {
        static DRAWS: AtomicUsize = AtomicUsize::new(0);
        if length != 16 || flags == 0 {
            return note("randomness");
        }
        let keys = [DRAWS.fetch_add(1 << 20, Relaxed) as u64, world() as u64];
        // SAFETY: the caller's buffer holds 16 bytes.
        unsafe { (buffer as *mut [u64; 2]).write_unaligned(keys) };
        Some(16)
    }

    fn variable(name: usize) -> Option<isize> {
        // SAFETY: getenv takes a C string.
        let name = unsafe { CStr::from_ptr(name as *const _) }.to_bytes();
        // The standard library reads these for itself, when it panics or starts a thread.
        match name {
            b"RUST_BACKTRACE" | b"RUST_LIB_BACKTRACE" | b"RUST_MIN_STACK" => None,
            _ => note("the environment"),
        }
    }

    fn sleep(timespec: usize) -> Option<isize> {
        // SAFETY: a timespec is seconds and nanoseconds.
        let [seconds, nanos] = unsafe { *(timespec as *const [usize; 2]) };
        let micros = (seconds.min(1) * 1_000_000 + nanos / 1000).max(SHORTEST_SLEEP_MICROS);
        if SLEPT_MICROS.fetch_add(micros, Relaxed) + micros > LONGEST_SLEEP_MICROS {
            obstruct("waits", "sleeps for longer than a test should");
            drain();
        }
        Some(0)
    }
}

/// Not a global allocator, since the code under test may have its own.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod memory {
    use super::*;

    const LARGE: usize = 16 << 20;
    /// A refusal aborts the probe, so what is merely large is granted and the case ended soon after.
    const REFUSED: usize = 256 << 20;

    extern "C" {
        fn __libc_malloc(size: usize) -> usize;
        fn __libc_calloc(count: usize, size: usize) -> usize;
        fn __libc_realloc(block: usize, size: usize) -> usize;
    }

    fn granted(size: usize, allocate: impl FnOnce() -> usize) -> usize {
        if size >= LARGE && crate::RUNNING.load(Relaxed) {
            GREEDY.store(true, Relaxed);
            crate::drain();
            if size >= REFUSED {
                return 0;
            }
        }
        allocate()
    }

    #[no_mangle]
    unsafe extern "C" fn malloc(size: usize) -> usize {
        granted(size, || __libc_malloc(size))
    }

    #[no_mangle]
    unsafe extern "C" fn calloc(count: usize, size: usize) -> usize {
        granted(count.saturating_mul(size), || __libc_calloc(count, size))
    }

    #[no_mangle]
    unsafe extern "C" fn realloc(block: usize, size: usize) -> usize {
        granted(size, || __libc_realloc(block, size))
    }
}
