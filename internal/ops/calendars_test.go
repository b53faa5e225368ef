package ops_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"

	"example.com/schedulerd/internal/ops"
)

const selectDays = "SELECT day, working FROM calendar_day ORDER BY day"

func TestACalendarLoadsAsPeopleSaveIt(t *testing.T) {
	s, db := openSQLite(t)
	gbk, err := simplifiedchinese.GBK.NewEncoder().String("日期,类型,备注\r\n2027年10月1日,休,国庆节\r\n2027/10/9,班,调休\r\n")
	must(t, err)
	for _, file := range []string{
		"2027-10-01,holiday\n2027-10-09,workday",
		"\ufeff2027-10-09 , Workday \n\n20271001\n2027-10-01,,again\n",
		"day\tworking\n2027-10-01\t0\n2027-10-09\t1\n",
		"date;holiday\n2027-10-01;true\n2027-10-09;false\n",
		gbk,
	} {
		if _, err := s.LoadCalendar(t.Context(), admin(), "cn", strings.NewReader(file), true); err != nil {
			t.Errorf("%q: %v", file, err)
		}
		wantRows(t, db, selectDays, "2027-10-01|0", "2027-10-09|1")
	}
	for want, file := range map[string]string{
		"no dates":          "date,kind\n",
		"line 2":            "2027-10-01\n2027-02-30\n",
		"could mean either": "2027-10-01,1\n",
		"neither holiday":   "2027-10-01,国庆节\n",
		"both a holiday":    "2027-10-01,休\n2027-10-01,班\n",
	} {
		_, err := s.LoadCalendar(t.Context(), admin(), "cn", strings.NewReader(file), true)
		wantRefusal(t, err, ops.ErrInvalid, want)
	}
	_, err = s.LoadCalendar(t.Context(), admin(), "cn", strings.NewReader(strings.Repeat("2027-10-01\n", 100_000)), true)
	wantRefusal(t, err, ops.ErrTooLarge, "at most")
	wantRows(t, db, "SELECT note FROM calendar_day ORDER BY day", "国庆节", "调休")
}

func TestACalendarsFileLeavesOtherYearsAlone(t *testing.T) {
	s, db := openSQLite(t)
	for _, file := range []string{"2026-10-01\n2026-12-31,班\n2027-05-05", "2026-12-31\n2027-10-01"} {
		_, err := s.LoadCalendar(t.Context(), admin(), "cn", strings.NewReader(file), false)
		must(t, err)
	}
	wantRows(t, db, selectDays, "2026-10-01|0", "2026-12-31|0", "2027-10-01|0")
	must(t, s.DeleteCalendar(t.Context(), admin(), "cn"))
	wantRows(t, db, selectDays)
}
