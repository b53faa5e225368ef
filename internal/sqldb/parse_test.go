package sqldb

import (
	"slices"
	"strings"
	"testing"
)

func TestAPasswordIsTakenAsTypedAndNeverShown(t *testing.T) {
	const password = "p@ss/w#rd?%zz:1" //nolint:gosec // made up
	location, err := ParseLocation("mysql://ops:" + password + "@db/shop?tls=true")
	if err != nil {
		t.Fatal(err)
	}
	if location.mysql.Passwd != password || location.String() != "mysql://ops@db:3306/shop" {
		t.Errorf("password %q at %s", location.mysql.Passwd, location)
	}
	for _, bad := range []string{"mysql://ops:hunter2@db", "mysql://ops:hunter2/shop", "postgres://ops:hunter2@db/shop", "ops:hunter2@tcp(db)/shop", "mysql://ops:hunter2@db/shop?tsl=1"} {
		if _, err := ParseLocation(bad); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", bad, err)
		}
	}
}

func TestOnlyBareNamesAreBound(t *testing.T) {
	for _, c := range []struct {
		dialect         Dialect
		statement, want string
		names           []string
	}{
		{MySQL, "SELECT :a, :价格+:a", "SELECT ?, ?+?", []string{"a", "价格", "a"}},
		{MySQL, "SELECT '12:mm', 'it\\'s :x', `:y`, @v:=1 # :z\n, :ok -- :c", "SELECT '12:mm', 'it\\'s :x', `:y`, @v:=1 # :z\n, ? -- :c", []string{"ok"}},
		{MySQL, "SELECT 1--:n /* :c ? */", "SELECT 1--? /* :c ? */", []string{"n"}},
		{SQLite, `SELECT 'c:\', [:x], :n --:c`, `SELECT 'c:\', [:x], ? --:c`, []string{"n"}},
	} {
		got, names, err := BindNamed(c.dialect, c.statement)
		if err != nil || got != c.want || !slices.Equal(names, c.names) {
			t.Errorf("%s: got %s %q %v", c.statement, got, names, err)
		}
	}
	for _, bad := range []string{"SELECT ?", "SELECT 'open", "SELECT /* open"} {
		if _, _, err := BindNamed(MySQL, bad); err == nil {
			t.Errorf("%s was accepted", bad)
		}
	}
}

func FuzzBindNamed(f *testing.F) {
	f.Add("SELECT :a, ':b' -- :c", true)
	f.Add("[:a] /* */ \"\\\"", false)
	f.Fuzz(func(t *testing.T, statement string, mysql bool) {
		dialect := SQLite
		if mysql {
			dialect = MySQL
		}
		query, names, err := BindNamed(dialect, statement)
		if err == nil && len(query)+len(strings.Join(names, "")) != len(statement) {
			t.Errorf("%q lost text as %q with %q", statement, query, names)
		}
	})
}
