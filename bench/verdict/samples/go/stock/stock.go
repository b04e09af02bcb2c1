package stock

func Remaining(held, sold int) int {
	return held - sold
}
