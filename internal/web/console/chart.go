package console

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"
)

// A chart is a bar chart, laid out in percentages so that it fills any width with its text unscaled.
type chart struct {
	Bars        []bar
	Grid        []gridLine
	First, Last string // the ends of the horizontal axis
}

type bar struct {
	Value            float64
	Tip, Tone, Link  string
	X, Y, Wide, High string
}

type gridLine struct{ Y, Label string }

// minSlots keeps a few bars from stretching across the page.
const minSlots = 14

// newChart places the bars, under a scale of two steps. It is nil if there are none.
func newChart(bars []bar, stepFor func(least float64) float64, label func(float64) string) *chart {
	if len(bars) == 0 {
		return nil
	}
	tallest := slices.MaxFunc(bars, func(a, b bar) int { return cmp.Compare(a.Value, b.Value) })
	step := stepFor(tallest.Value / 2)
	c := &chart{Bars: bars}
	for i := range 3 {
		c.Grid = append(c.Grid, gridLine{Y: share(1 - float64(i)/2), Label: label(step * float64(i))})
	}
	slots := max(len(bars), minSlots)
	for i := range bars {
		b, slot := &bars[i], float64(slots-len(bars)+i)
		height := max(b.Value/(2*step), 0.015) // even nothing leaves a mark to point at
		b.X, b.Wide = share((slot+0.15)/float64(slots)), share(0.7/float64(slots))
		b.Y, b.High = share(1-height), share(height)
	}
	return c
}

func share(part float64) string { return fmt.Sprintf("%.2f%%", 100*part) }

// wholeStep is the least round whole number that is not below least.
func wholeStep(least float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(max(least, 1))))
	for _, multiple := range []float64{1, 1.5, 2, 2.5, 3, 4, 5} {
		if step := math.Ceil(multiple * power); step >= least {
			return step
		}
	}
	return 10 * power
}

// durationStep is wholeStep in whichever unit of time suits.
func durationStep(least float64) float64 {
	unit := time.Millisecond
	for _, larger := range []time.Duration{time.Second, time.Minute, time.Hour} {
		if least >= float64(larger) {
			unit = larger
		}
	}
	return wholeStep(least/float64(unit)) * float64(unit)
}
