// Package feeds_test runs feeds with the built binary, real OpenSSH and each database.
package feeds_test

import (
	"database/sql"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/internal/testbed"
)

// A site has a server omc, whose files are in its folder export.
type site struct {
	*testbed.Site
	t  *testing.T
	db *sql.DB
}

// newSite adds the server to a config, in which EXPORT stands for its folder.
func newSite(t *testing.T, database testbed.Database, config string, schema ...string) *site {
	ssh := testbed.SSHD(t)
	s := &site{Site: testbed.NewSite(t, database, ""), t: t, db: database.Open(t)}
	s.Configure(fmt.Sprintf("servers:\n  omc: {url: %q, key_file: %q, known_hosts: %q}\n", ssh.URL(), ssh.KeyFile, ssh.KnownHosts) +
		strings.ReplaceAll(config, "EXPORT", filepath.Join(s.Dir, "export")))
	s.Run("migrate")
	for _, statement := range schema {
		testbed.Exec(t, s.db, strings.Replace(statement, "AUTO,", sqldb.DialectOf(s.db).Pick("BIGINT AUTO_INCREMENT PRIMARY KEY,", "INTEGER PRIMARY KEY,"), 1))
	}
	return s
}

// publish puts a file on the server, dated a while ago.
func (s *site) publish(name string, age time.Duration, e encoding.Encoding, text string) {
	s.t.Helper()
	encoded, err := e.NewEncoder().String(text)
	if err == nil {
		err = os.Chtimes(s.Write("export/"+name, encoded), time.Time{}, time.Now().Add(-age))
	}
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *site) wantRows(query string, want ...string) {
	s.t.Helper()
	if got := testbed.Rows(s.t, s.db, query); !slices.Equal(got, want) {
		s.t.Fatalf("%s gave %d rows %.300q, want %d %.300q", query, len(got), got[:min(5, len(got))], len(want), want[:min(5, len(want))])
	}
}

func (s *site) awaitRunsOver(n int) {
	s.t.Helper()
	testbed.Eventually(s.t, "the runs end", func() bool {
		return testbed.Value[int](s.t, s.db, "SELECT COUNT(*) FROM job_instance WHERE state = 'over' AND result <> 'skipped'") >= n
	})
}

const streetsConfig = `
feeds:
  streets:
    table: street
    mode: snapshot
    key: [code]
    server: omc
    sources:
      - {name: a, path: "EXPORT/A_{date-1d:yyyyMMdd}.csv", scope: {vendor: a}, delimiter: "|", header: false, columns: [code, name, area, province, city]}
      - {name: b, path: "EXPORT/B_{date-1d:yyyyMMdd}.csv", scope: {vendor: b}, columns: {名称: name, 代码: code, 区县: area, 地市: city, 省份: province}}
      - {name: c, path: "EXPORT/C_{date-1d:yyyyMMdd}.csv", scope: {vendor: c}}
`

// publishStreets deals the rows, by their codes, to three vendors who each write them differently.
func (s *site) publishStreets(day time.Time, streets [][]string) {
	for i, vendor := range []struct {
		prefix, header, delimiter string
		order                     []int
		encoding                  encoding.Encoding
	}{
		{"A", "", "|", []int{0, 1, 2, 3, 4}, simplifiedchinese.GB18030},
		{"B", "省份,地市,区县,代码,名称\r\n", ",", []int{3, 4, 2, 0, 1}, unicode.UTF8BOM},
		{"C", "Name\tCITY\tarea\tprovince\tcode\r\n", "\t", []int{1, 4, 2, 3, 0}, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)},
	} {
		var text strings.Builder
		text.WriteString(vendor.header)
		for _, street := range streets {
			var fields []string
			for _, column := range vendor.order {
				fields = append(fields, street[column])
			}
			if int(street[0][len(street[0])-1])%3 == i {
				text.WriteString(strings.Join(fields, vendor.delimiter) + "\r\n")
			}
		}
		s.publish(vendor.prefix+day.Format("_20060102.csv"), time.Hour, vendor.encoding, text.String())
	}
}

func (s *site) wantStreets(streets [][]string) {
	s.t.Helper()
	var want []string
	for _, street := range streets {
		want = append(want, strings.Join(street, "|"))
	}
	slices.Sort(want)
	s.wantRows("SELECT code, name, area, province, city FROM street WHERE vendor <> 'other' ORDER BY code", want...)
}

func TestThreeVendorsFilesLoadOnACronTickAndTheNextDayChangesOnlyWhatDiffers(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile(filepath.Join(testbed.Data(t, "divisions"), "streets.csv"))
	if err != nil {
		t.Fatal(err)
	}
	streets, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	if streets = streets[1:]; err != nil {
		t.Fatal(err)
	}
	testbed.EachDatabase(t, func(t *testing.T, database testbed.Database) {
		s := newSite(t, database, streetsConfig,
			"CREATE TABLE street (id AUTO, vendor VARCHAR(9), code VARCHAR(12), name VARCHAR(60), area INT, province INT, city INT)",
			"INSERT INTO street (vendor, code, name) VALUES ('other', '110101001', 'untouched')")
		now := time.Now().UTC()
		s.publishStreets(now.AddDate(0, 0, -1), streets)
		if soon := now.Add(5 * time.Minute); soon.Day() != now.Day() {
			s.publishStreets(now, streets)
		}
		s.Serve()
		testbed.Exec(t, s.db, `INSERT INTO schedule (name, cron, job_key, params) VALUES ('nightly', '* * * * * ?', 'ingest', '{"feed": "streets"}')`)
		s.awaitRunsOver(1)
		testbed.Exec(t, s.db, "UPDATE schedule SET cron = '0 0 0 1 1 ? 2099'")
		s.wantRows("SELECT cause, result, started_at <= finished_at, message FROM job_instance ORDER BY id LIMIT 1",
			"cron|completed|1|3 sources loaded: 41352 read, 41352 inserted, 0 updated, 0 deleted, 0 rejected")
		s.wantStreets(streets)
		s.wantRows("SELECT DISTINCT source, encoding FROM ingest_file ORDER BY source", "a|gb18030", "b|utf-8", "c|utf-16le")

		next := slices.Concat(streets[:100], streets[130:], [][]string{{"999999001", "新設街道", "999999", "99", "9999"}})
		for i := 0; i < 40_000; i += 1000 {
			next[i] = slices.Concat(next[i][:1], []string{next[i][1] + "東"}, next[i][2:])
		}
		lastID := testbed.Value[string](t, s.db, "SELECT MAX(id) FROM street")
		s.publishStreets(now.AddDate(0, 0, 1), next)
		if out := s.Run("ingest", "streets", "--date", now.AddDate(0, 0, 2).Format(time.DateOnly)); !strings.Contains(out, "41323 read, 1 inserted, 40 updated, 30 deleted") {
			t.Errorf("the next day's load said:\n%s", out)
		}
		s.wantStreets(next)
		s.wantRows("SELECT id, name FROM street WHERE vendor = 'other'", "1|untouched")
		s.wantRows("SELECT COUNT(*) FROM street WHERE id <= "+lastID+" AND code <> '999999001'", "41323")
	})
}

func TestAVendorsLineLoadsIntoATableWithNoKey(t *testing.T) {
	t.Parallel()
	testbed.EachDatabase(t, func(t *testing.T, database testbed.Database) {
		s := newSite(t, database, `
feeds:
  stations:
    table: station
    mode: snapshot
    sources:
      - {name: hw, server: omc, path: EXPORT/hw.csv, scope: {}, delimiter: "|", header: false, columns: ["station_name|ne_name", "", city, county, lac, update_time]}
`, "CREATE TABLE station (station_name VARCHAR(40), ne_name VARCHAR(40), city VARCHAR(20), county VARCHAR(20), lac INT, update_time DATETIME)")
		s.publish("hw.csv", time.Hour, simplifiedchinese.GBK, "东湖宾馆-H5H|5|1138774|null|null|null")
		s.Run("ingest", "stations")
		s.wantRows("SELECT station_name, ne_name, city, COALESCE(county, lac, update_time) IS NULL FROM station", "东湖宾馆-H5H|东湖宾馆-H5H|1138774|1")
	})
}
