package price

import "example.com/shop/money"

func Total(lines ...int) (sum int) {
	for _, line := range lines {
		sum = money.Add(sum, line)
	}
	return sum
}

func Discounted(cents, percent int) int {
	return cents * (100 - percent) / 100
}
