version: "2"

linters:
  default: standard
  enable: [depguard, errorlint, gosec, noctx, revive, rowserrcheck, sqlclosecheck]
  settings:
    errcheck:
      # Nothing can be done about a terminal that cannot be written to, and rows.Err reports what Close would.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln, (*database/sql.Rows).Close]
    gosec:
      excludes:
        - G115 # flags every integer conversion in the parsers, checked or not
        - G304 # reading the files that the operator names is the product
    depguard:
      rules:
        registry:
          list-mode: strict
          files: ["**/registry/*.go", "!$test"]
          allow: [$gostd]
        no-store:
          files: ["**/ingest/**", "**/jobs/*.go", "!$test"]
          deny:
            - {pkg: example.com/schedulerd/internal/store, desc: jobs reach the queue only through registry.Run}
        no-sql:
          files: ["**/ingest/convert/*.go", "**/ingest/records/*.go", "!$test"]
          deny:
            - {pkg: database/sql, desc: reading and converting know no SQL}
        level-0:
          list-mode: lax
          files:
            - "**/registry/*.go"
            - "**/ingest/remote/*.go"
            - "**/ingest/records/*.go"
            - "**/internal/sqldb/*.go"
            - "**/internal/cron/*.go"
            - "**/internal/datefmt/*.go"
            - "**/internal/sheet/*.go"
            - "**/internal/filestore/*.go"
            - "**/internal/notify/*.go"
            - "**/internal/chores/*.go"
            - "!$test"
          deny: &project
            - {pkg: example.com/schedulerd, desc: "a package imports only from lower levels; see docs/architecture.md"}
        level-1:
          list-mode: lax
          files:
            - "**/ingest/convert/*.go"
            - "**/internal/store/*.go"
            - "**/migrations/*.go"
            - "**/internal/sftpserve/*.go"
            - "!$test"
          deny: *project
          allow:
            - example.com/schedulerd/registry$
            - example.com/schedulerd/ingest/remote
            - example.com/schedulerd/ingest/records
            - example.com/schedulerd/internal/sqldb
            - example.com/schedulerd/internal/cron
            - example.com/schedulerd/internal/datefmt
            - example.com/schedulerd/internal/sheet
            - example.com/schedulerd/internal/filestore
            - example.com/schedulerd/internal/notify
            - example.com/schedulerd/internal/chores
        level-2:
          list-mode: lax
          files:
            - "**/ingest/table/*.go"
            - "**/internal/planner/*.go"
            - "**/internal/worker/*.go"
            - "!$test"
          deny: *project
          allow:
            - example.com/schedulerd/registry$
            - example.com/schedulerd/ingest/remote
            - example.com/schedulerd/ingest/records
            - example.com/schedulerd/internal/sqldb
            - example.com/schedulerd/internal/cron
            - example.com/schedulerd/internal/datefmt
            - example.com/schedulerd/internal/sheet
            - example.com/schedulerd/internal/filestore
            - example.com/schedulerd/internal/notify
            - example.com/schedulerd/internal/chores
            - example.com/schedulerd/ingest/convert
            - example.com/schedulerd/internal/store
            - example.com/schedulerd/migrations
            - example.com/schedulerd/internal/sftpserve
        level-3:
          list-mode: lax
          files:
            - "**/ingest/*.go"
            - "**/internal/filetask/*.go"
            - "!$test"
          deny: *project
          allow:
            - example.com/schedulerd/registry$
            - example.com/schedulerd/ingest/remote
            - example.com/schedulerd/ingest/records
            - example.com/schedulerd/internal/sqldb
            - example.com/schedulerd/internal/cron
            - example.com/schedulerd/internal/datefmt
            - example.com/schedulerd/internal/sheet
            - example.com/schedulerd/internal/filestore
            - example.com/schedulerd/internal/notify
            - example.com/schedulerd/internal/chores
            - example.com/schedulerd/ingest/convert
            - example.com/schedulerd/internal/store
            - example.com/schedulerd/migrations
            - example.com/schedulerd/internal/sftpserve
            - example.com/schedulerd/ingest/table
            - example.com/schedulerd/internal/planner
            - example.com/schedulerd/internal/worker
        level-4:
          list-mode: lax
          files:
            - "**/internal/ops/*.go"
            - "!$test"
          deny: *project
          allow:
            - example.com/schedulerd/registry$
            - example.com/schedulerd/ingest/remote
            - example.com/schedulerd/ingest/records
            - example.com/schedulerd/internal/sqldb
            - example.com/schedulerd/internal/cron
            - example.com/schedulerd/internal/datefmt
            - example.com/schedulerd/internal/sheet
            - example.com/schedulerd/internal/filestore
            - example.com/schedulerd/internal/notify
            - example.com/schedulerd/internal/chores
            - example.com/schedulerd/ingest/convert
            - example.com/schedulerd/internal/store
            - example.com/schedulerd/migrations
            - example.com/schedulerd/internal/sftpserve
            - example.com/schedulerd/ingest/table
            - example.com/schedulerd/internal/planner
            - example.com/schedulerd/internal/worker
            - example.com/schedulerd/ingest$
            - example.com/schedulerd/internal/filetask
        level-5:
          list-mode: lax
          files:
            - "**/jobs/*.go"
            - "**/internal/web/**"
            - "**/registry/registrytest/*.go"
            - "!$test"
          deny: *project
          allow:
            - example.com/schedulerd/registry$
            - example.com/schedulerd/ingest/remote
            - example.com/schedulerd/ingest/records
            - example.com/schedulerd/internal/sqldb
            - example.com/schedulerd/internal/cron
            - example.com/schedulerd/internal/datefmt
            - example.com/schedulerd/internal/sheet
            - example.com/schedulerd/internal/filestore
            - example.com/schedulerd/internal/notify
            - example.com/schedulerd/internal/chores
            - example.com/schedulerd/ingest/convert
            - example.com/schedulerd/internal/store
            - example.com/schedulerd/migrations
            - example.com/schedulerd/internal/sftpserve
            - example.com/schedulerd/ingest/table
            - example.com/schedulerd/internal/planner
            - example.com/schedulerd/internal/worker
            - example.com/schedulerd/ingest$
            - example.com/schedulerd/internal/filetask
            - example.com/schedulerd/internal/ops
            - example.com/schedulerd/internal/web
        level-6:
          list-mode: lax
          files:
            - "**/internal/config/*.go"
            - "!$test"
          deny: *project
          allow:
            - example.com/schedulerd/registry$
            - example.com/schedulerd/ingest/remote
            - example.com/schedulerd/ingest/records
            - example.com/schedulerd/internal/sqldb
            - example.com/schedulerd/internal/cron
            - example.com/schedulerd/internal/datefmt
            - example.com/schedulerd/internal/sheet
            - example.com/schedulerd/internal/filestore
            - example.com/schedulerd/internal/notify
            - example.com/schedulerd/internal/chores
            - example.com/schedulerd/ingest/convert
            - example.com/schedulerd/internal/store
            - example.com/schedulerd/migrations
            - example.com/schedulerd/internal/sftpserve
            - example.com/schedulerd/ingest/table
            - example.com/schedulerd/internal/planner
            - example.com/schedulerd/internal/worker
            - example.com/schedulerd/ingest$
            - example.com/schedulerd/internal/filetask
            - example.com/schedulerd/internal/ops
            - example.com/schedulerd/jobs
            - example.com/schedulerd/internal/web
            - example.com/schedulerd/registry/registrytest
        level-7:
          list-mode: lax
          files:
            - "**/internal/daemon/*.go"
            - "!$test"
          deny: *project
          allow:
            - example.com/schedulerd/registry$
            - example.com/schedulerd/ingest/remote
            - example.com/schedulerd/ingest/records
            - example.com/schedulerd/internal/sqldb
            - example.com/schedulerd/internal/cron
            - example.com/schedulerd/internal/datefmt
            - example.com/schedulerd/internal/sheet
            - example.com/schedulerd/internal/filestore
            - example.com/schedulerd/internal/notify
            - example.com/schedulerd/internal/chores
            - example.com/schedulerd/ingest/convert
            - example.com/schedulerd/internal/store
            - example.com/schedulerd/migrations
            - example.com/schedulerd/internal/sftpserve
            - example.com/schedulerd/ingest/table
            - example.com/schedulerd/internal/planner
            - example.com/schedulerd/internal/worker
            - example.com/schedulerd/ingest$
            - example.com/schedulerd/internal/filetask
            - example.com/schedulerd/internal/ops
            - example.com/schedulerd/jobs
            - example.com/schedulerd/internal/web
            - example.com/schedulerd/registry/registrytest
            - example.com/schedulerd/internal/config
        level-8:
          list-mode: lax
          files:
            - "**/internal/demo/*.go"
            - "!$test"
          deny: *project
          allow:
            - example.com/schedulerd/registry$
            - example.com/schedulerd/ingest/remote
            - example.com/schedulerd/ingest/records
            - example.com/schedulerd/internal/sqldb
            - example.com/schedulerd/internal/cron
            - example.com/schedulerd/internal/datefmt
            - example.com/schedulerd/internal/sheet
            - example.com/schedulerd/internal/filestore
            - example.com/schedulerd/internal/notify
            - example.com/schedulerd/internal/chores
            - example.com/schedulerd/ingest/convert
            - example.com/schedulerd/internal/store
            - example.com/schedulerd/migrations
            - example.com/schedulerd/internal/sftpserve
            - example.com/schedulerd/ingest/table
            - example.com/schedulerd/internal/planner
            - example.com/schedulerd/internal/worker
            - example.com/schedulerd/ingest$
            - example.com/schedulerd/internal/filetask
            - example.com/schedulerd/internal/ops
            - example.com/schedulerd/jobs
            - example.com/schedulerd/internal/web
            - example.com/schedulerd/registry/registrytest
            - example.com/schedulerd/internal/config
            - example.com/schedulerd/internal/daemon
        level-9:
          list-mode: lax
          files:
            - "**/internal/cli/*.go"
            - "!$test"
          deny: *project
          allow:
            - example.com/schedulerd/registry$
            - example.com/schedulerd/ingest/remote
            - example.com/schedulerd/ingest/records
            - example.com/schedulerd/internal/sqldb
            - example.com/schedulerd/internal/cron
            - example.com/schedulerd/internal/datefmt
            - example.com/schedulerd/internal/sheet
            - example.com/schedulerd/internal/filestore
            - example.com/schedulerd/internal/notify
            - example.com/schedulerd/internal/chores
            - example.com/schedulerd/ingest/convert
            - example.com/schedulerd/internal/store
            - example.com/schedulerd/migrations
            - example.com/schedulerd/internal/sftpserve
            - example.com/schedulerd/ingest/table
            - example.com/schedulerd/internal/planner
            - example.com/schedulerd/internal/worker
            - example.com/schedulerd/ingest$
            - example.com/schedulerd/internal/filetask
            - example.com/schedulerd/internal/ops
            - example.com/schedulerd/jobs
            - example.com/schedulerd/internal/web
            - example.com/schedulerd/registry/registrytest
            - example.com/schedulerd/internal/config
            - example.com/schedulerd/internal/daemon
            - example.com/schedulerd/internal/demo

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofumpt]
