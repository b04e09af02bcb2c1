//! Serves the probe protocol for a crate. The generated dispatch module supplies the calls.

mod callback;
mod fake;
mod finished;
mod hash_of;
mod json;
mod make;
mod plain;
mod run;
mod see;
mod serve;
mod slots;

pub use callback::{call_back, refuse};
pub use fake::Fake;
pub use finished::finished;
pub use hash_of::hash_of;
pub use json::Json;
pub use make::{make, Make};
pub use plain::{record, variant, Plain};
pub use run::{Done, Run};
pub use see::{AsDebug, AsDisplay, NoText, Seen, Text};
pub use serve::{serve, Arm};
pub use slots::Slots;
// A `no_std` crate reaches the standard library through this one.
pub use std;
