package cron

import (
	"fmt"
	"strings"
)

// Dialect says whose rules read a six-field expression. They differ in how weekdays are numbered.
type Dialect string

// The dialects. Auto takes whichever of Spring and Quartz accepts the text.
const (
	Auto   Dialect = ""
	Unix   Dialect = "unix"
	Spring Dialect = "spring"
	Quartz Dialect = "quartz"
)

// ParseDialect reads a dialect's name, in any case. An empty name is Auto.
func ParseDialect(name string) (Dialect, error) {
	switch d := Dialect(strings.ToLower(strings.TrimSpace(name))); d {
	case Auto, Unix, Spring, Quartz:
		return d, nil
	case "xxl-job":
		return Quartz, nil
	default:
		return Auto, fmt.Errorf("cron dialect %q is not known; use unix, spring or quartz", name)
	}
}

// readFields picks the dialect that reads the fields.
func readFields(fields []string, dialect Dialect) (pattern, error) {
	switch {
	case len(fields) == 5:
		return (&reader{dialect: Unix}).read(append([]string{"0"}, fields...))
	case len(fields) == 7:
		return (&reader{dialect: Quartz}).read(fields)
	case len(fields) != 6:
		return pattern{}, fmt.Errorf("needs 5 fields (Unix), 6 (Spring or Quartz, seconds first) or 7 (Quartz, year last), and has %d", len(fields))
	case dialect == Spring || dialect == Quartz:
		return (&reader{dialect: dialect}).read(fields)
	default:
		return readEither(fields)
	}
}

// readEither reads six fields by whichever of Spring and Quartz accepts them, and refuses to guess
// when both would and their weekdays differ.
func readEither(fields []string) (pattern, error) {
	spring, quartz := reader{dialect: Spring}, reader{dialect: Quartz}
	asSpring, springErr := spring.read(fields)
	asQuartz, quartzErr := quartz.read(fields)
	springAccepts := springErr == nil && !spring.extended
	quartzAccepts := quartzErr == nil && !quartz.extended
	switch {
	case quartzAccepts && !springAccepts:
		return asQuartz, nil
	case springErr != nil || quartzErr != nil || springAccepts && !quartzAccepts || asSpring == asQuartz:
		return asSpring, springErr
	default:
		return pattern{}, fmt.Errorf("day of week %s is %s in Spring, but %s in Quartz and XXL-JOB; "+
			"set cron_dialect to spring or quartz, or write the days by name", fields[5], asSpring.weekdays, asQuartz.weekdays)
	}
}
