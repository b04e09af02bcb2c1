use shop::store::save;

#[test]
fn saves_a_row() {
    assert_eq!(save(4).unwrap(), 5);
}
