use shop::price::discounted;

#[test]
fn never_goes_below_zero() {
    assert_eq!(discounted(1000, 150), 0);
}
