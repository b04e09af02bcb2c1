package store

import "example.com/shop/gateway"

func Save(saved int) (int, error) {
	if err := gateway.Dial(0); err != nil {
		return 0, err
	}
	return saved + 1, nil
}
