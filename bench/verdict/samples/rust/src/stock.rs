pub fn remaining(held: i64, sold: i64) -> i64 {
    held - sold
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_what_is_left() {
        assert_eq!(remaining(10, 3), 7);
    }
}
