use crate::gateway::dial;

pub fn save(saved: i64) -> std::io::Result<i64> {
    dial(0)?;
    Ok(saved + 1)
}
