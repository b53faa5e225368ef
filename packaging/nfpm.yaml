# packaging/build sets the variables and fills dist/stage.
name: schedulerd
arch: ${ARCH}
version: ${VERSION}
maintainer: ${MAINTAINER}
section: admin
description: |
  Scheduler for jobs, file feeds and spreadsheet tasks
  Runs cron schedules kept in a database table, loads files from SFTP and FTP
  servers into tables, and queues Excel and CSV imports and exports.
depends: [systemd]
recommends: [ca-certificates]
overrides:
  deb:
    depends: [systemd, procps] # /bin/kill, for a reload

contents:
  - {src: dist/stage/schedulerd, dst: /usr/bin/schedulerd, file_info: {mode: 0755}}
  - {src: configs/schedulerd.yaml, dst: /etc/schedulerd/schedulerd.yaml, type: config|noreplace, file_info: {mode: 0644}}
  - {src: configs/schedulerd.service, dst: /usr/lib/systemd/system/schedulerd.service, file_info: {mode: 0644}}
  - {src: packaging/sysusers.conf, dst: /usr/lib/sysusers.d/schedulerd.conf, file_info: {mode: 0644}}
  - {src: packaging/tmpfiles.conf, dst: /usr/lib/tmpfiles.d/schedulerd.conf, file_info: {mode: 0644}}
  - {src: configs/prometheus-rules.yaml, dst: /usr/share/schedulerd/prometheus-rules.yaml, file_info: {mode: 0644}}
  - {src: docs/*.md, dst: /usr/share/doc/schedulerd/, file_info: {mode: 0644}}
  - {src: dist/stage/completion.bash, dst: /usr/share/bash-completion/completions/schedulerd, file_info: {mode: 0644}}
  - {src: dist/stage/completion.fish, dst: /usr/share/fish/vendor_completions.d/schedulerd.fish, file_info: {mode: 0644}}
  - {src: dist/stage/completion.zsh, dst: /usr/share/zsh/vendor-completions/_schedulerd, packager: deb, file_info: {mode: 0644}}
  - {src: dist/stage/completion.zsh, dst: /usr/share/zsh/site-functions/_schedulerd, packager: rpm, file_info: {mode: 0644}}

scripts:
  postinstall: packaging/postinstall
  preremove: packaging/preremove
