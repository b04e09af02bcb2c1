use crate::callback::{self, Refused};
use crate::fake::history;
use crate::run::{Done, Fact, Run};
use crate::{Json, Plain};
use std::io::{BufRead, Write};
use std::panic::{self, catch_unwind, AssertUnwindSafe};
use std::sync::Mutex;

const MARK: &str = "\x1etestloop:";
const STACK_BYTES: usize = 32 << 20;
/// Panics that the language or the standard library raises, as against those that the code raises on purpose.
const CRASHES: [&str; 17] = [
    "attempt to ",
    "index out of bounds: the len",
    "out of range for slice",
    "slice index starts at",
    "byte index ",
    "begin <= end",
    "begin > end",
    "called `Option::unwrap()`",
    "called `Result::unwrap()`",
    "internal error: entered unreachable",
    "not yet implemented",
    "capacity overflow",
    "overflow when ",
    "already borrowed",
    "already mutably borrowed",
    " index (is ",
    "returned an error unexpectedly",
];

const NEEDS_RUNTIME: [&str; 3] = ["the future needs a runtime", "Tokio 1.x", "no reactor running"];

pub type Arm = fn(&mut Run) -> Done;

/// The message of the last panic, and its file and line.
static PANIC: Mutex<Option<(String, String, u32)>> = Mutex::new(None);

struct Server {
    /// What generator/build.ts wrote.
    manifest: Json,
    arms: Vec<(usize, Arm)>,
}

struct Outcome {
    steps: Vec<String>,
    facts: Vec<Fact>,
}

pub fn serve(arms: Vec<(usize, Arm)>) {
    let path = std::env::var("TESTLOOP_PROBE_MANIFEST").expect("a manifest");
    let manifest = Json::parse(&std::fs::read_to_string(path).expect("a manifest")).expect("JSON");
    panic::set_hook(Box::new(|info| {
        let payload = info.payload();
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        let (file, line) = info.location().map_or(("", 0), |at| (at.file(), at.line()));
        *PANIC.lock().unwrap() = Some((text.unwrap_or("").to_string(), file.to_string(), line));
    }));
    let server = Server { manifest, arms };
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || server.listen());
    let _ = thread.expect("a thread").join();
}

fn say(line: &str) {
    let _ = std::io::stdout().write_all(format!("\n{MARK}{line}\n").as_bytes());
}

impl Server {
    fn listen(&self) {
        say(&format!(r#"{{"entries":{},"hits":[]}}"#, self.manifest.get("entries")));
        let mut line = String::new();
        while std::io::stdin().lock().read_line(&mut line).unwrap_or(0) > 0 {
            for request in Json::parse(line.trim_end()).unwrap_or(Json::Null).list() {
                say(&self.answer(request));
            }
            line.clear();
        }
    }

    fn answer(&self, request: &Json) -> String {
        let mut steps = request.get("steps").list();
        let is_brief = request.get("brief").is_true();
        let (mut outcome, mut record) = loop {
            testloop_rt::begin(request.get("mutant").number(), request.get("hints").is_true());
            let outcome = self.execute(steps, is_brief);
            let record = testloop_rt::end();
            if outcome.steps.len() == steps.len() || record.obstacle.is_some() {
                break (outcome, record);
            }
            // The case ends early, so another step is its last, and is looked at more closely.
            steps = &steps[..outcome.steps.len()];
        };
        if !is_brief && record.obstacle.is_none() && request.get("mutant").number().is_none() {
            let telling = |facts: &[Fact]| facts.iter().any(|fact| !fact.is_weak);
            let was_telling = telling(&outcome.facts);
            self.keep_steady(steps, &mut outcome.facts);
            if was_telling && !telling(&outcome.facts) {
                record.volatile = record.volatile.or(Some("the order of a hash map, or on earlier calls"));
            }
        }
        let facts: Vec<String> = outcome.facts.iter().map(fact_json).collect();
        format!(r#"{{{},"steps":[{}],"facts":[{}]}}"#, record.json(), outcome.steps.join(","), facts.join(","))
    }

    /// Each hash map has an order of its own, and statics change from call to call. Repeating shows both.
    fn keep_steady(&self, steps: &[Json], facts: &mut Vec<Fact>) {
        for _ in 0..self.manifest.get("repeats").number().unwrap_or(1) {
            testloop_rt::begin(None, false);
            let again = self.execute(steps, false).facts;
            testloop_rt::end();
            facts.retain(|fact| again.iter().any(|other| other.place == fact.place && other.value == fact.value));
        }
    }

    fn execute(&self, steps: &[Json], is_brief: bool) -> Outcome {
        let mut run = Run::new(is_brief);
        steps.iter().for_each(|step| uses_in(step, &mut run.slots.uses_ahead));
        let mut ran = Vec::new();
        for (index, step) in steps.iter().enumerate() {
            (run.step, run.is_last, run.made) = (step.clone(), index + 1 == steps.len(), None);
            run.slots.next_step();
            callback::register(step.get("args").list());
            if self.call(&mut run).is_none() {
                break;
            }
            run.finish_fakes();
            ran.push((step.get("id"), run.raised, run.made, run.slots.dropped.clone()));
            if run.raised || testloop_rt::obstructed() {
                break;
            }
        }
        let asked: Vec<Json> = history().asked.iter().map(|method| Json::of(method)).collect();
        let asked = if asked.is_empty() { String::new() } else { format!(r#","asked":{}"#, Json::List(asked)) };
        let last = ran.len().saturating_sub(1);
        let steps = ran.into_iter().enumerate().map(|(index, (id, raised, made, dropped))| {
            let is_alive = index == last || id.number().is_some_and(|id| run.slots.is_alive(id));
            let kind = made.map_or(String::new(), |kind| format!(r#","type":{}"#, Json::of(kind)));
            let offers = match self.manifest.get("offers").get(made.unwrap_or("")) {
                Json::Text(offers) if is_alive && !is_brief => format!(r#","offers":{offers}"#),
                _ => String::new(),
            };
            let asked = if index == last { asked.as_str() } else { "" };
            format!(r#"{{"id":{id},"raised":{raised},"dropped":{dropped:?}{kind}{offers}{asked}}}"#)
        });
        let steps = steps.collect();
        if catch_unwind(AssertUnwindSafe(|| run.slots.clear())).is_err() {
            testloop_rt::obstruct("crash", "a panic while a value is dropped");
        }
        Outcome { steps, facts: run.facts }
    }

    fn call(&self, run: &mut Run) -> Done {
        let target = run.step.get("op").get("target").number()?;
        let (_, arm) = self.arms.iter().find(|(index, _)| *index == target)?;
        let outcome = catch_unwind(AssertUnwindSafe(|| arm(run).map(|()| run.finish_watches())));
        let panicked = PANIC.lock().unwrap().take();
        match (outcome, panicked) {
            (Ok(done), _) => done,
            (Err(payload), _) if payload.is::<Refused>() => None,
            (Err(_), _) if testloop_rt::obstructed() => Some(()),
            (Err(_), panicked) => {
                let (message, file, line) = panicked.unwrap_or_default();
                let message = message.lines().next().unwrap_or("");
                if NEEDS_RUNTIME.iter().any(|mark| message.contains(mark)) {
                    testloop_rt::obstruct("waits", "waits for something that only an async runtime gives");
                } else if self.is_crash(message, &file, line) {
                    testloop_rt::obstruct("crash", &format!("a panic: {message}"));
                }
                run.fail("panic", Some(("panic", message.encode())))
            }
        }
    }

    /// A debug assertion states what cannot happen, and a test of it would fail in a release build.
    fn is_crash(&self, message: &str, file: &str, line: u32) -> bool {
        let place = format!("{}:{line}", file.replace('\\', "/"));
        CRASHES.iter().any(|mark| message.contains(mark))
            || self.manifest.get("debugAssertions").list().iter().any(|known| place.ends_with(known.text()))
    }
}

fn uses_in(value: &Json, uses: &mut Vec<usize>) {
    uses.extend(value.get("on").number().or(value.get("step").number()));
    match value {
        Json::List(items) => items.iter().for_each(|item| uses_in(item, uses)),
        Json::Object(members) => members.iter().for_each(|(_, item)| uses_in(item, uses)),
        _ => {}
    }
}

fn fact_json(Fact { place, value, is_weak }: &Fact) -> String {
    // The last digits of a long fraction differ between systems' mathematical libraries.
    let is_approximate = value.tag() == "float" && value.get("v").text().len() > 12;
    format!(r#"{{{place},"value":{value},"weak":{is_weak},"approximate":{is_approximate}}}"#)
}
