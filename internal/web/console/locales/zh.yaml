# {{.}} stands for the one value that a message is given.
html.lang: zh-Hans
nav.label: 栏目
nav.skip: 跳到正文
nav.overview: 概览
nav.schedules: 定时任务
nav.runs: 执行记录
nav.feeds: 数据采集
nav.tasks: 导入导出
nav.nodes: 节点
nav.changes: 操作记录
nav.logout: 退出
theme.auto: 跟随系统
theme.light: 浅色
theme.dark: 深色
role.admin: 管理员
role.viewer: 只读
role.user: 用户
role.service: 服务
footer.zone: 未另行标注的时间均为 {{.}} 时区
footer.api: API 文档
live.offline: 页面刷新失败，所示内容可能已过时。正在重试…

common.status: 状态
common.actions: 操作
common.see_all: 查看全部
common.clear: 清除筛选
common.from: 开始
common.to: 结束
common.last_success: 最近成功
common.succeeded: 最近成功于 {{.}}
common.never_succeeded: 从未成功
pager.label: 分页
pager.first: 第一页
pager.next: 下一页
done.saved: 已保存。
done.deleted: 定时任务已删除，执行记录仍保留。
done.queued: 已加入队列，将按顺序执行。

action.run: 执行
action.run_now: 立即执行
action.run_again: 重新执行
action.see_run: 查看执行
action.force: 强制加载
action.pause: 暂停
action.resume: 恢复
action.edit: 编辑
action.fix: 修正
action.save: 保存
action.discard: 放弃修改
action.delete: 删除此定时任务
action.cancel: 取消
action.cancel_run: 取消执行
action.upload: 上传
action.export: 导出
action.download: 下载
confirm.run: 立即执行 {{.}}？
confirm.delete: 删除 {{.}}？执行记录会保留。
confirm.cancel: 确定停止吗？已提交的部分不会撤销。
confirm.force: 即使文件为空、较旧、行数大幅减少或已加载过，也要加载吗？这可能删除数据或产生重复行。

status.all: 全部
status.never: 尚未执行
status.queued: 排队中
status.running: 执行中
status.over: 已结束
status.completed: 成功
status.aborted: 失败
status.interrupted: 已中断
status.skipped: 已跳过
status.enabled: 已启用
status.paused: 已暂停
status.failing: 执行失败
status.invalid: 配置有误
status.overdue: 逾期未触发
status.loaded: 已加载
status.unchanged: 无变化
status.absent: 无文件（可选）
status.waiting: 等待文件
status.failed: 失败
status.fail: 失败
status.partial: 有错误行
status.live: 在线
status.silent: 失联
cause.cron: 定时触发
cause.catch_up: 错过后补跑
cause.run_after: 前置任务触发
cause.manual: 手动触发
cause.backfill: 补数据
cause.task: 导入导出
cause.cli: 命令行

time.ago: "{{.}}前"
time.in: "{{.}}后"
time.seconds: "{{.}} 秒"
time.minutes: "{{.}} 分钟"
time.hours: "{{.}} 小时"
time.days: "{{.}} 天"
weekday.Monday: 周一
weekday.Tuesday: 周二
weekday.Wednesday: 周三
weekday.Thursday: 周四
weekday.Friday: 周五
weekday.Saturday: 周六
weekday.Sunday: 周日

overview.calm: 一切正常
overview.calm_detail: 没有失败、配置有误或逾期的任务。
overview.problems: 有 {{.}} 项需要处理
overview.no_nodes: 没有在线节点
overview.no_nodes_detail: 节点上线前不会执行任何任务。请检查服务及其日志。
overview.live_nodes: 在线节点
overview.sources: 数据源
overview.running: 正在执行
overview.recent: 最近执行
overview.was_due: 应触发于
overview.more: 另有 {{.}} 个

schedules.search: 搜索名称、作业或描述
schedules.empty: 还没有定时任务。
schedules.add_first: 新建第一个定时任务
schedules.no_match: 没有符合条件的定时任务。
schedule.timing: 触发规则
schedule.after: 在 {{.}} 之后
schedule.next: 下次触发
schedule.last_run: 上次执行
schedule.settings: 设置
schedule.invalid: 修正之前，此定时任务不会执行
fires.title: 接下来的触发时间
fires.zone: 时区：{{.}}
fires.spent: 今后不会再触发。
fires.no_cron: 没有 Cron 表达式，因此没有可显示的时间。
fires.stopped: 暂停或配置有误期间不会触发。
fires.failed: 未能获取触发时间。
backfill.title: 补数据
backfill.submit: 加入队列
backfill.hint: 对这两个时间之间（含两端，按 {{.}} 时区）的每次触发，按顺序各执行一次。

field.name: 名称
field.description: 描述
field.job_key: 作业
field.params: 参数（JSON）
field.cron: Cron 表达式
field.cron_dialect: Cron 方言
field.timezone: 时区
field.calendar: 工作日历
field.run_after: 前置任务
field.overlap: 上次尚未结束时
field.misfire: 停机错过后
field.timeout_s: 超时（秒）
field.max_attempts: 最多尝试次数
field.retry_delay_s: 首次重试间隔（秒）
cron_dialect.spring: Spring（1 为周一）
cron_dialect.quartz: Quartz、XXL-JOB（1 为周日）
calendar.none: 不使用日历
overlap.skip: 跳过本次
overlap.queue: 排队等待
overlap.allow: 并行执行
misfire.run_once: 只补最近一次
misfire.skip: 全部跳过
misfire.run_all: 全部补跑
edit.new: 新建定时任务
edit.title: 编辑 {{.}}
edit.what: 执行什么
edit.when: 何时执行
edit.how: 重叠、停机与失败
edit.default: 沿用配置文件
edit.choose: 请选择作业
edit.takes: 参数：
edit.no_limit: 不限
edit.paused: 创建后先暂停
edit.cron_hint: 秒 分 时 日 月 周。也支持五段式 Unix cron、年份、@daily 和 @every 90s。
edit.run_after_hint: 代替 Cron：填写定时任务名称，以英文逗号分隔。
edit.refused: 未保存。
edit.stale: 未保存：在你编辑期间，此定时任务已被他人修改。再次保存将覆盖对方的修改。
edit.see_stored: 查看当前内容
cron.five_minutes: 每 5 分钟
cron.hourly: 每小时
cron.daily: 每天 02:30
cron.weekdays: 周一至周五 09:00
cron.month_end: 每月最后一天 23:00
cron.interval: 每 90 秒

history.empty: 还没有执行记录。
history.no_match: 没有符合条件的执行记录。
history.exact_name: 完整名称
history.filter: 筛选
chart.durations: 最近执行耗时
chart.rows: 每日行数
run.run: 执行
run.schedule: 定时任务
run.scheduled: 计划时间
run.started: 开始时间
run.finished: 结束时间
run.took: 耗时
run.message: 信息
run.cause: 触发方式
run.progress: 进度
run.summary: 结果摘要
run.attempt_n: 第 {{.}} 次尝试
run.next_attempt: 查看下一次尝试
run.cancelling: 正在取消…
run.waiting: 正在等待：轮到本次执行、到达重试时间，或具备此作业的节点有空闲。
log.title: 日志
log.empty: 暂无日志。
log.more: 后续日志
log.not_yours: 只有管理员可以查看日志和错误行。
rejects.title: 错误行
rejects.download: 下载 CSV
rejects.line: 行号
rejects.reason: 原因及原文
rejects.more: 这里只显示前 {{.}} 行，其余请下载查看。

feeds.empty: 配置文件中还没有 feeds。可用样例文件生成一份：schedulerd guess FILE
feeds.spark: 最近 14 天
mode.snapshot: 全量快照
mode.upsert: 更新或插入
mode.append: 追加
source.source: 数据源
source.pattern: 文件路径
source.path: 最近的文件
source.table: 目标表
source.checked: 最近尝试
source.loaded: 最近加载文件
source.day: 日期
source.files: 文件数
source.no_file: 未加载
source.no_loads: 最近 30 天没有加载过文件。
rows.read: 读取行数
rows.inserted: 新增
rows.updated: 更新
rows.deleted: 删除
rows.unchanged: 未变
rows.rejected: 错误行

kind.import: 导入
kind.export: 导出
phase.waiting: 排队中
phase.checking: 校验中
phase.writing: 写入中
phase.exporting: 导出中
phase.saving: 保存中
phase.done: 已完成
format.xlsx: Excel（.xlsx）
format.csv: CSV
answer.true: 是
answer.false: 否
tasks.task: 任务
tasks.all: 全部任务
tasks.mine: 我的任务
tasks.outcome: 进度与结果
tasks.submitted: 提交时间
tasks.empty: 还没有导入或导出任务。
tasks.no_types: 没有可供你使用的导入或导出。管理员可在配置文件的 imports 和 exports 中添加。
tasks.file: Excel（.xlsx）或 CSV 文件
tasks.format: 格式
tasks.template: 下载模板
tasks.dry_run: 只校验，不写入
tasks.dry_run_short: 仅校验
tasks.expired: 文件已过期
tasks.too_large: 文件超过 {{.}} 字节的上限，请拆分后再上传。
tasks.upload_failed: 上传未完成。重试之前，请先查看下方列表。

nodes.node: 节点
nodes.load: 并发占用
nodes.started: 启动时间
nodes.seen: 最近心跳
node_kind.serve: 守护进程
node_kind.cli: 命令行

changes.scope: 记录通过控制台、API 和命令行所做的操作，不含直接用 SQL 所做的修改。
changes.empty: 还没有操作记录。
changes.when: 时间
changes.who: 操作人
changes.what: 对象
changes.detail: 详情
via.console: 控制台
via.api: API
via.cli: 命令行
did.schedule.create: 新建定时任务
did.schedule.change: 修改定时任务
did.schedule.delete: 删除定时任务
did.schedule.run: 执行定时任务
did.run.cancel: 取消执行
did.source.run: 执行数据源
did.calendar.load: 加载日历
did.calendar.delete: 删除日历
did.task.submit: 提交导入导出
did.task.cancel: 取消导入导出

login.title: 登录
login.token: 令牌
login.hint: 请使用配置文件中的令牌。如未配置，请使用状态目录下 admin.token 文件中的令牌。
login.wrong: 令牌不正确。
login.too_many: 错误次数过多，请几分钟后再试。
error.refused: 无法完成此操作
error.not_found: 未找到
error.not_found_detail: 此地址没有对应的页面。
error.forbidden: 没有权限
error.forbidden_detail: 你的令牌角色无权执行此操作。
error.internal: 服务器暂时无法响应
error.internal_detail: 可能无法连接数据库，具体原因见守护进程的日志。
error.back: 返回
error.home: 回到首页
