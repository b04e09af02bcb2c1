package session

var active int

func Visitors() int { return active }

func Enter() { active = active + 1 }

func Leave() { active = active - 1 }
