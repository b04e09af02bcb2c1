// The body of a module that is appended to a traced source file. It must build in every edition, under `no_std`.
extern crate std;

use self::std::io::Write;
use self::std::sync::atomic::{AtomicBool, Ordering};

const UNSEEN: AtomicBool = AtomicBool::new(false);
static SEEN: [AtomicBool; POINT_COUNT] = [UNSEEN; POINT_COUNT];

pub fn hit(point: usize) {
    if !SEEN[point].swap(true, Ordering::Relaxed) {
        if let Ok(mut file) = std::fs::OpenOptions::new().append(true).open(HITS_FILE) {
            let _ = file.write_all(std::format!("{}\n", point).as_bytes());
        }
    }
}

pub fn test(point: usize, value: bool) -> bool {
    hit(if value { point } else { point + 1 });
    value
}

pub fn tried<T: Outcome>(point: usize, value: T) -> T {
    let _ = test(point, value.goes_on());
    value
}
