"""Makes every effect on the world fail, and marks the case that tried, since tests run unconfined later."""

import os
import re
import sys

from .runtime import RUNTIME

_EFFECTS = {
    "changes files": "os.remove os.rename os.rmdir os.mkdir os.chmod os.chown os.truncate os.link os.symlink os.utime "
    "os.setxattr shutil.rmtree shutil.move shutil.copyfile tempfile.mkstemp tempfile.mkdtemp",
    "starts a process": "subprocess.Popen os.system os.exec os.fork os.forkpty os.posix_spawn os.spawn os.startfile "
    "webbrowser.open _posixsubprocess.fork_exec",
    "signals a process": "os.kill os.killpg signal.pthread_kill",
    "uses the network": "socket.connect socket.bind socket.sendto socket.sendmsg socket.getaddrinfo "
    "socket.gethostbyname socket.gethostbyaddr",
}
_IN_CALLS = {
    "reads files": "os.listdir os.scandir glob.glob",
    "changes the process": "os.chdir os.putenv os.unsetenv",
    "reads standard input": "builtins.input",
    "starts a thread": "_thread.start_new_thread _thread.start_joinable_thread",
    "calls native code": "ctypes.dlopen ctypes.dlsym ctypes.call_function",
}
_IMPORTER = re.compile(r"importlib(\._bootstrap|[\\/_]metadata)")
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND


def _by_event(table):
    return {event: what for what, events in table.items() for event in events.split()}


def is_importing():
    """Also whether it is looking up installed packages, as a library does to find its plug-ins."""
    frame = sys._getframe()
    while frame and not _IMPORTER.search(frame.f_code.co_filename):
        frame = frame.f_back
    return frame is not None


def install(allow_on_load, readable):
    """`readable` are paths that ship with the code, such as the package that holds its templates."""
    always, in_calls = _by_event(_EFFECTS), _by_event(_IN_CALLS)
    # Windows spells the folder "Lib".
    libraries = tuple(os.path.normcase(os.path.join(prefix, "lib")) for prefix in (sys.base_prefix, sys.prefix))
    libraries += tuple(map(os.path.normcase, readable))

    def judge(event, args):
        if event == "open" and not isinstance(args[0], int):
            if args[2] & _WRITING:
                return None if args[0] == os.devnull else "changes files"
            is_library = os.path.normcase(str(args[0])).startswith(libraries)
            return None if RUNTIME.loading or is_library or is_importing() else "reads files"
        if event == "sqlite3.connect":
            return None if args[0] == ":memory:" else "changes files"
        if event in in_calls:
            return None if RUNTIME.loading or is_importing() else in_calls[event]
        return always.get(event)

    def audit(event, args):
        what = RUNTIME.active and not (RUNTIME.loading and allow_on_load) and judge(event, args)
        if what and sys._getframe(1).f_code.co_name == "_has_ipv6":
            # urllib3 binds a socket as it loads, only to learn whether it can. It takes a refusal as a no.
            raise PermissionError
        if what:
            subject = f' ("{args[0][:80]}")' if args and isinstance(args[0], str) else ""
            RUNTIME.obstruct("effect", what + subject)
            raise PermissionError(f"testloop does not allow this: {what}")

    sys.addaudithook(audit)
    for name in ("_exit", "abort"):
        setattr(os, name, _refuse_to_end)


def _refuse_to_end(*_):
    RUNTIME.obstruct("effect", "ends the process")
    raise PermissionError("testloop does not allow this: ends the process")
