package convert

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// Target is the table that a file is read for.
type Target struct {
	// Columns are all that can be written.
	Columns []Column
	// Filled names the columns that the caller fills, which a file must not.
	Filled []string
	// Key names the columns that identify a row, which must have values.
	Key []string
	// Ignore lists header names to pass over, though no column has them.
	Ignore []string
	// Sparse lets a file leave out a NOT NULL column with no default, as one
	// that only updates rows may.
	Sparse bool
	// Zone is the zone of the dates in the data; nil is UTC.
	Zone *time.Location
	// Now is what an empty cell takes in a column with a NowDefault; zero is
	// the time of NewPlan.
	Now time.Time
}

// Plan is Settings checked against a Target. It may be shared.
type Plan struct {
	settings Settings
	target   Target
	// models holds a converter to copy for each of the target's columns.
	models []converter
}

// NewPlan checks what can be checked with no file. Column names match in any case.
func NewPlan(s Settings, t Target) (*Plan, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	if t.Now.IsZero() {
		t.Now = time.Now()
	}
	p := &Plan{settings: s, target: t, models: make([]converter, len(t.Columns))}
	for i, column := range t.Columns {
		p.models[i] = newConverter(column, t.Zone)
		p.models[i].configure(s, t)
	}
	if err := p.applyFormats(); err != nil {
		return nil, err
	}
	if err := p.applyRules(); err != nil {
		return nil, err
	}
	if err := p.checkMap(); err != nil {
		return nil, fmt.Errorf("columns: %w", err)
	}
	return p, nil
}

// Columns returns what a row's values will be, or nil if only a header can tell.
func (p *Plan) Columns() []Column {
	var columns []Column
	for _, name := range p.settings.Columns.Names() {
		columns = append(columns, p.model(name).Column)
	}
	return columns
}

// model returns nil for a column that the table does not have.
func (p *Plan) model(name string) *converter {
	for i := range p.models {
		if strings.EqualFold(p.models[i].Name, name) {
			return &p.models[i]
		}
	}
	return nil
}

func (p *Plan) columnNames() []string {
	names := make([]string, len(p.models))
	for i := range p.models {
		names[i] = p.models[i].Name
	}
	return names
}

func (p *Plan) noSuchColumn(name string) error {
	return fmt.Errorf("the table has no column %q to write; it has %s", name, listNames(p.columnNames()))
}

func (p *Plan) applyFormats() error {
	for _, name := range slices.Sorted(maps.Keys(p.settings.Formats)) {
		model := p.model(name)
		if model == nil {
			return fmt.Errorf("formats.%s: %w", name, p.noSuchColumn(name))
		}
		if err := model.setFormat(p.settings.Formats[name]); err != nil {
			return fmt.Errorf("formats.%s: %w", name, err)
		}
	}
	return nil
}

func (p *Plan) applyRules() error {
	for _, name := range slices.Sorted(maps.Keys(p.settings.Rules)) {
		model := p.model(name)
		if model == nil {
			return fmt.Errorf("rules.%s: %w", name, p.noSuchColumn(name))
		}
		if err := model.setRule(p.settings.Rules[name]); err != nil {
			return fmt.Errorf("rules.%s.%w", name, err)
		}
	}
	return nil
}

func (p *Plan) checkMap() error {
	names := p.settings.Columns.Names()
	for _, name := range names {
		if p.model(name) == nil {
			return p.noSuchColumn(name)
		}
		if containsFold(p.target.Filled, name) {
			return fmt.Errorf("%s is filled twice: it is mapped, and also in scope, set or stamp", name)
		}
	}
	if missing := p.unfilled(names); len(names) > 0 && len(missing) > 0 {
		return fmt.Errorf("nothing fills %s; a column that is in the key, required, or NOT NULL with no default must be mapped or set",
			listNames(missing))
	}
	return nil
}

// unfilled lists the columns that need a value and would get none.
func (p *Plan) unfilled(mapped []string) []string {
	var missing []string
	for i := range p.models {
		c := &p.models[i]
		needed := c.required || containsFold(p.target.Key, c.Name) ||
			!c.Nullable && c.DefaultKind == NoDefault && !p.target.Sparse
		if needed && !containsFold(mapped, c.Name) && !containsFold(p.target.Filled, c.Name) {
			missing = append(missing, c.Name)
		}
	}
	return missing
}

// listNames joins names for a message, leaving out the end of a long list.
func listNames(names []string) string {
	const most = 20
	short := make([]string, 0, most+1)
	for _, name := range names[:min(len(names), most)] {
		short = append(short, excerpt(name))
	}
	if len(names) > most {
		short = append(short, "…")
	}
	return strings.Join(short, ", ")
}
