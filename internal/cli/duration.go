package cli

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

// duration is a flag value that takes days as well as Go's units.
type duration time.Duration

func (d *duration) Set(text string) error {
	days, rest, hasDays := strings.Cut(text, "d")
	if !hasDays {
		days, rest = "0", text
	} else if rest == "" {
		rest = "0s"
	}
	count, daysErr := strconv.ParseFloat(days, 64)
	parsed, restErr := time.ParseDuration(rest)
	// Past about 290 years a duration overflows, and any age is allowed anyway.
	const maxDays = 100_000
	total := time.Duration(min(count, maxDays)*float64(24*time.Hour)) + parsed
	if daysErr != nil || restErr != nil || total <= 0 {
		return errors.New("write a positive duration such as 3d, 36h or 90m")
	}
	*d = duration(total)
	return nil
}

func (d *duration) String() string {
	if *d == 0 {
		return ""
	}
	return time.Duration(*d).String()
}

func (*duration) Type() string { return "duration" }
