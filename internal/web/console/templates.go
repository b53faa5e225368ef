package console

import (
	"fmt"
	"html/template"
	"io/fs"
	"path"
	"strings"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/nicksnyder/go-i18n/v2/i18n"
	"golang.org/x/text/language"
)

// parseTemplates builds every page in every language. Files that start with "shared" go into each.
func (c *console) parseTemplates() (map[string]map[string]*template.Template, error) {
	pages, err := fs.Glob(files, "templates/*.html")
	if err != nil {
		return nil, err
	}
	bundle := i18n.NewBundle(language.English)
	bundle.RegisterUnmarshalFunc("yaml", yaml.Unmarshal)
	parsed := map[string]map[string]*template.Template{}
	for _, lang := range languages() {
		if _, err := bundle.LoadMessageFileFS(files, "locales/"+lang+".yaml"); err != nil {
			return nil, fmt.Errorf("console: %w", err)
		}
		parsed[lang] = map[string]*template.Template{}
		funcs := c.funcs(wording{i18n.NewLocalizer(bundle, lang), c.Ops.Zone})
		for _, file := range pages {
			page := strings.TrimSuffix(path.Base(file), ".html")
			if strings.HasPrefix(page, "shared") {
				continue
			}
			if parsed[lang][page], err = template.New(page).Funcs(funcs).ParseFS(files, "templates/shared*.html", file); err != nil {
				return nil, fmt.Errorf("console: %w", err)
			}
		}
	}
	return parsed, nil
}

func (c *console) funcs(w wording) template.FuncMap {
	return template.FuncMap{
		"t":         w.text,
		"count":     w.count,
		"term":      w.term,
		"relative":  w.relative,
		"local":     w.local,
		"zone":      w.zone,
		"offset":    offset,
		"duration":  duration,
		"since":     func(t time.Time) time.Duration { return max(0, time.Since(t)).Round(time.Second) },
		"number":    number,
		"percent":   percent,
		"json":      indentJSON,
		"tone":      tone,
		"link":      c.link,
		"asset":     func(name string) string { return c.link("/static/"+name, "v", c.assetVersion) },
		"list":      func(values ...string) []string { return values },
		"choice":    newChoice,
		"runPath":   runPath,
		"inputType": inputType,
		"themes":    themes,
	}
}
