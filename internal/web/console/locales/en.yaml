# {{.}} stands for the one value that a message is given.
html.lang: en
nav.label: Sections
nav.skip: Skip to the content
nav.overview: Overview
nav.schedules: Schedules
nav.runs: History
nav.feeds: Feeds
nav.tasks: File tasks
nav.nodes: Nodes
nav.changes: Changes
nav.logout: Log out
theme.auto: Follow the system
theme.light: Light
theme.dark: Dark
role.admin: admin
role.viewer: viewer
role.user: user
role.service: service
footer.zone: Times are in {{.}} unless marked otherwise
footer.api: API reference
live.offline: This page could not be refreshed, so what it shows may be out of date. Trying again…

common.status: Status
common.actions: Actions
common.see_all: See all
common.clear: Clear the filters
common.from: From
common.to: To
common.last_success: Last success
common.succeeded: Last succeeded {{.}}
common.never_succeeded: Has never succeeded
pager.label: Pages
pager.first: First page
pager.next: Next page
done.saved: Saved.
done.deleted: The schedule is deleted. Its history is kept.
done.queued: The runs are queued, and will start in order.

action.run: Run
action.run_now: Run now
action.run_again: Run again
action.see_run: See the run
action.force: Force load
action.pause: Pause
action.resume: Resume
action.edit: Edit
action.fix: Fix
action.save: Save
action.discard: Discard changes
action.delete: Delete this schedule
action.cancel: Cancel
action.cancel_run: Cancel the run
action.upload: Upload
action.export: Export
action.download: Download
confirm.run: Run {{.}} now?
confirm.delete: Delete {{.}}? Its history is kept.
confirm.cancel: Stop it? Work that is already committed stays.
confirm.force: Load the file even if it is empty, older, much smaller or already loaded? This can delete or repeat rows.

status.all: All
status.never: Not run yet
status.queued: Queued
status.running: Running
status.over: Over
status.completed: Completed
status.aborted: Aborted
status.interrupted: Interrupted
status.skipped: Skipped
status.enabled: Enabled
status.paused: Paused
status.failing: Failing
status.invalid: Invalid
status.overdue: Overdue
status.loaded: Loaded
status.unchanged: Unchanged
status.absent: No file (optional)
status.waiting: Waiting for its file
status.failed: Failed
status.fail: Failed
status.partial: Some bad rows
status.live: Live
status.silent: Silent
cause.cron: on schedule
cause.catch_up: catching up
cause.run_after: after its parent
cause.manual: by hand
cause.backfill: backfill
cause.task: file task
cause.cli: command line

time.ago: "{{.}} ago"
time.in: in {{.}}
time.seconds: {one: "{{.}} second", other: "{{.}} seconds"}
time.minutes: {one: "{{.}} minute", other: "{{.}} minutes"}
time.hours: {one: "{{.}} hour", other: "{{.}} hours"}
time.days: {one: "{{.}} day", other: "{{.}} days"}
weekday.Monday: Mon
weekday.Tuesday: Tue
weekday.Wednesday: Wed
weekday.Thursday: Thu
weekday.Friday: Fri
weekday.Saturday: Sat
weekday.Sunday: Sun

overview.calm: All is well
overview.calm_detail: Nothing is failing, invalid or overdue.
overview.problems: {one: "{{.}} thing needs attention", other: "{{.}} things need attention"}
overview.no_nodes: No node is serving
overview.no_nodes_detail: Nothing will run until a node is live. Check the service and its log.
overview.live_nodes: Live nodes
overview.sources: Sources
overview.running: Running now
overview.recent: Recent runs
overview.was_due: Was due at
overview.more: "{{.}} more"

schedules.search: Search by name, job or description
schedules.empty: There are no schedules yet.
schedules.add_first: Add the first schedule
schedules.no_match: No schedule matches.
schedule.timing: When
schedule.after: After {{.}}
schedule.next: Next fire
schedule.last_run: Last run
schedule.settings: Settings
schedule.invalid: This schedule will not run until it is fixed
fires.title: Next fires
fires.zone: In the time zone {{.}}
fires.spent: It has no fire ahead.
fires.no_cron: With no cron expression, there are no times to show.
fires.stopped: None while it is paused or invalid.
fires.failed: The times could not be fetched.
backfill.title: Backfill
backfill.submit: Queue the runs
backfill.hint: Runs once for each fire between the two times, in order. Both are included, and are read in {{.}}.

field.name: Name
field.description: Description
field.job_key: Job
field.params: Params (JSON)
field.cron: Cron expression
field.cron_dialect: Cron dialect
field.timezone: Time zone
field.calendar: Calendar
field.run_after: Run after
field.overlap: If still running
field.misfire: After downtime
field.timeout_s: Timeout (seconds)
field.max_attempts: Attempts
field.retry_delay_s: First retry after (seconds)
cron_dialect.spring: Spring (1 is Monday)
cron_dialect.quartz: Quartz, XXL-JOB (1 is Sunday)
calendar.none: No calendar
overlap.skip: Skip the new run
overlap.queue: Queue the new run
overlap.allow: Run both at once
misfire.run_once: Run the latest missed time
misfire.skip: Skip the missed times
misfire.run_all: Run every missed time
edit.new: New schedule
edit.title: Edit {{.}}
edit.what: What to run
edit.when: When
edit.how: Overlaps, downtime and failures
edit.default: As the config says
edit.choose: Choose a job
edit.takes: "Params:"
edit.no_limit: No limit
edit.paused: Start paused
edit.cron_hint: second minute hour day month weekday. Five-field Unix cron, a year, @daily and @every 90s also work.
edit.run_after_hint: "Instead of a cron: schedules' names, with commas."
edit.refused: Not saved.
edit.stale: "Not saved: someone changed this schedule while you were editing. Save again to replace their change."
edit.see_stored: See it as it is now
cron.five_minutes: Every five minutes
cron.hourly: Every hour
cron.daily: Every day at 02:30
cron.weekdays: Monday to Friday at 09:00
cron.month_end: The last day of the month at 23:00
cron.interval: Every 90 seconds

history.empty: Nothing has run yet.
history.no_match: No run matches.
history.exact_name: Its whole name
history.filter: Filter
chart.durations: How long the latest runs took
chart.rows: Rows per day
run.run: Run
run.schedule: Schedule
run.scheduled: Scheduled for
run.started: Started
run.finished: Finished
run.took: Took
run.message: Message
run.cause: Cause
run.progress: Progress
run.summary: Summary
run.attempt_n: attempt {{.}}
run.next_attempt: See the next attempt
run.cancelling: Cancelling…
run.waiting: Waiting for its turn, its retry time, or a free worker on a node that has this job.
log.title: Log
log.empty: No lines have been logged.
log.more: Later lines
log.not_yours: Only an admin can read logs and bad rows.
rejects.title: Bad rows
rejects.download: Download as CSV
rejects.line: Line
rejects.reason: Reason and text
rejects.more: These are the first {{.}}. The download has the rest.

feeds.empty: "The config has no feeds. To start one from a sample file, run: schedulerd guess FILE"
feeds.spark: Last 14 days
mode.snapshot: snapshot
mode.upsert: upsert
mode.append: append
source.source: Source
source.pattern: Looks for
source.path: Last file
source.table: Table
source.checked: Last tried
source.loaded: Last file loaded
source.day: Day
source.files: Files
source.no_file: Nothing loaded
source.no_loads: Nothing was loaded in the last 30 days.
rows.read: Rows read
rows.inserted: Inserted
rows.updated: Updated
rows.deleted: Deleted
rows.unchanged: Unchanged
rows.rejected: Bad rows

kind.import: Import
kind.export: Export
phase.waiting: Queued
phase.checking: Checking
phase.writing: Writing
phase.exporting: Exporting
phase.saving: Saving
phase.done: Done
format.xlsx: Excel (.xlsx)
format.csv: CSV
answer.true: "Yes"
answer.false: "No"
tasks.task: Task
tasks.all: Everyone's tasks
tasks.mine: Your tasks
tasks.outcome: Progress and result
tasks.submitted: Submitted
tasks.empty: No imports or exports yet.
tasks.no_types: No import or export is set up for you. An admin adds them to the config, under imports and exports.
tasks.file: Excel (.xlsx) or CSV file
tasks.format: Format
tasks.template: Template
tasks.dry_run: Only check the rows; write nothing
tasks.dry_run_short: Check only
tasks.expired: File expired
tasks.too_large: The file is over the limit of {{.}} bytes. Split it into smaller files.
tasks.upload_failed: The upload did not finish. Check the list below before you try again.

nodes.node: Node
nodes.load: Busy workers
nodes.started: Started
nodes.seen: Last heartbeat
node_kind.serve: daemon
node_kind.cli: command line

changes.scope: Made through the console, the API or the command line. Edits by plain SQL are not listed.
changes.empty: No changes are recorded.
changes.when: When
changes.who: Who
changes.what: What
changes.detail: Detail
via.console: console
via.api: API
via.cli: command line
did.schedule.create: Schedule created
did.schedule.change: Schedule changed
did.schedule.delete: Schedule deleted
did.schedule.run: Schedule run
did.run.cancel: Run cancelled
did.source.run: Source run
did.calendar.load: Calendar loaded
did.calendar.delete: Calendar deleted
did.task.submit: Task submitted
did.task.cancel: Task cancelled

login.title: Log in
login.token: Token
login.hint: Use a token from the config. If it has none, use the one in admin.token, in the state folder.
login.wrong: That token is not known.
login.too_many: Too many wrong tokens. Try again in a few minutes.
error.refused: That could not be done
error.not_found: Not found
error.not_found_detail: No page has this address.
error.forbidden: Not allowed
error.forbidden_detail: Your token's role does not allow this.
error.internal: The server could not answer
error.internal_detail: The database may be out of reach. The daemon's log has the cause.
error.back: Go back
error.home: Go to the first page
