pub fn padding(width: i64, used: i64) -> i64 {
    width - used
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pads_to_the_width() {
        assert_eq!(padding(12, 5), 7);
    }
}
