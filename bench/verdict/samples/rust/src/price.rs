use crate::money::add;

pub fn total(lines: &[i64]) -> i64 {
    lines.iter().copied().fold(0, add)
}

pub fn discounted(cents: i64, percent: i64) -> i64 {
    cents * (100 - percent) / 100
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn totals_the_lines() {
        assert_eq!(total(&[100, 250]), 350);
    }

    #[test]
    fn takes_off_a_discount() {
        assert_eq!(discounted(1000, 10), 900);
    }
}
