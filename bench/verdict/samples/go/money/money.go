package money

func Add(left, right int) int {
	return left + right
}
