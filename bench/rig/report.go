package rig

import (
	"fmt"
	"os"
	"time"
)

// A Row is a line of the report.
type Row struct {
	Case   string
	Ours   string
	Peer   string
	Ratio  string
	Target string
}

// Add reports a row, at once on stderr and in the table at the end.
func (r *Rig) Add(row Row) {
	r.rows = append(r.rows, row)
	fmt.Fprintln(os.Stderr, row)
}

// Compare reports our time beside a peer's or a floor's. must is the least speed
// ratio that meets the target, or 0 if there is none.
func (r *Rig) Compare(name string, ours time.Duration, peerName string, peer time.Duration, must float64) {
	ratio := peer.Seconds() / ours.Seconds()
	row := Row{Case: name, Ours: Duration(ours), Peer: peerName + " " + Duration(peer), Ratio: fmt.Sprintf("%.2fx", ratio)}
	if must > 0 {
		row.Target = Verdict(fmt.Sprintf("%gx", must), ratio >= must)
	}
	r.Add(row)
}

// Verdict words a target and whether it was met.
func Verdict(target string, met bool) string {
	if met {
		return target + ": met"
	}
	return target + ": MISSED"
}

// Duration writes d to about three digits.
func Duration(d time.Duration) string {
	switch {
	case d >= time.Second:
		return fmt.Sprintf("%.2f s", d.Seconds())
	case d >= 10*time.Millisecond:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	default:
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	}
}

func (row Row) String() string {
	return fmt.Sprintf("| %s | %s | %s | %s | %s |", row.Case, row.Ours, row.Peer, row.Ratio, row.Target)
}

func (r *Rig) print(title string) {
	fmt.Printf("\n## %s\n\n| Case | schedulerd | Peer or floor | Speed | Target |\n|---|---|---|---|---|\n", title)
	for _, row := range r.rows {
		fmt.Println(row)
	}
}
