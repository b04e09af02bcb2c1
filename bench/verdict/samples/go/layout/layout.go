package layout

func Padding(width, used int) int {
	return width - used
}
