package console_test

import "testing"

func TestTheAPIPageSendsRequestsUnderTheLogin(t *testing.T) {
	t.Parallel()
	b := openTab(newSite(t))
	b.visit("/api/docs")
	b.fill("[name=token]", admin)
	b.follow("#login button")

	b.click("#create-schedule summary")
	b.fill("#create-schedule textarea", `{"name": "a/b", "cron": "@yearly", "job_key": "noop", "description": "`+markup+`"}`)
	b.click("#create-schedule button")
	b.sees("#create-schedule output", "201")

	b.click("#get-schedule summary")
	b.fill("#get-schedule [name=name]", "a/b")
	b.click("#get-schedule button")
	b.sees("#get-schedule output", markup)

	b.click("#download-template summary")
	b.fill("#download-template [name=type]", "products")
	b.fill("#download-template [name=lang]", "zh")
	b.click("#download-template button")
	b.download("#download-template output a", "模板.xlsx")
}
