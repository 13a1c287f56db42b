package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A sample is one run of a command.
type sample struct {
	elapsed           time.Duration
	peakKiB, requests int
	output            string
	failure           error
}

type samples []sample

func median[T cmp.Ordered](all samples, of func(sample) T) T {
	values := make([]T, len(all))
	for i, s := range all {
		values[i] = of(s)
	}
	slices.Sort(values)
	return values[len(values)/2]
}

func (all samples) elapsed() time.Duration {
	return median(all, func(s sample) time.Duration { return s.elapsed })
}

func (all samples) failure() error {
	for _, s := range all {
		if s.failure != nil {
			return s.failure
		}
	}
	return nil
}

func (all samples) String() string {
	text := fmt.Sprintf("%.2f s", all.elapsed().Seconds())
	if all.elapsed() < time.Second {
		text = fmt.Sprintf("%d ms", all.elapsed().Milliseconds())
	}
	if peak := median(all, func(s sample) int { return s.peakKiB }); peak > 0 {
		text += fmt.Sprintf(", %d MiB, %d requests", peak>>10, median(all, func(s sample) int { return s.requests }))
	}
	if all.failure() != nil {
		text += ", fails"
	}
	return text
}

const tableHead = "| Work | Ours | Against | Ratio | The peer's default mode | Ratio |\n|---|---|---|---|---|---|\n"

// A row has our samples, those that they are compared with, and those of the
// peer's default mode, as far as there are any.
type row struct {
	work    string
	columns []samples
}

// print refuses a comparison in which either side failed. The peer's default mode
// does on some charts, and the row says so.
func (r row) print() error {
	cells := []string{r.work, r.columns[0].String(), "", "", "", ""}
	for i, column := range r.columns {
		if err := column.failure(); err != nil && i < 2 {
			return err
		}
		if i > 0 {
			cells[2*i] = column.String()
			cells[2*i+1] = fmt.Sprintf("%.2f", column.elapsed().Seconds()/r.columns[0].elapsed().Seconds())
		}
	}
	_, err := fmt.Printf("| %s |\n", strings.Join(cells, " | "))
	return err
}
