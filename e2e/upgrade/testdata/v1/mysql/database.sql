CREATE TABLE `audit_log` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `made_at` datetime(3) NOT NULL,
  `actor` varchar(255) COLLATE utf8mb4_bin NOT NULL,
  `via` varchar(16) COLLATE utf8mb4_bin NOT NULL,
  `action` varchar(32) COLLATE utf8mb4_bin NOT NULL,
  `target` varchar(512) COLLATE utf8mb4_bin NOT NULL,
  `detail` mediumtext COLLATE utf8mb4_bin NOT NULL,
  PRIMARY KEY (`id`),
  KEY `audit_log_target` (`target`,`id`)
) ENGINE=InnoDB AUTO_INCREMENT=4 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
INSERT INTO `audit_log` (`id`, `made_at`, `actor`, `via`, `action`, `target`, `detail`) VALUES (1,'2027-01-04 11:17:17.533','ops','api','schedule.create','基站','name = \'基站\', cron = \'0 30 2 ? * MON-FRI 2099\', job_key = \'ingest\', params = \'{\"feed\":\"cells\"}\', description = \'每晚加载\', calendar = \'cn\', max_attempts = 3');
INSERT INTO `audit_log` (`id`, `made_at`, `actor`, `via`, `action`, `target`, `detail`) VALUES (2,'2027-01-04 11:17:20.772','ops','api','task.submit','t-export','export cells for 张三');
INSERT INTO `audit_log` (`id`, `made_at`, `actor`, `via`, `action`, `target`, `detail`) VALUES (3,'2027-01-04 11:17:20.814','ops','api','task.submit','t-import','import notes for 张三');
CREATE TABLE `calendar_day` (
  `calendar` varchar(190) COLLATE utf8mb4_0900_bin NOT NULL,
  `day` date NOT NULL,
  `working` tinyint NOT NULL DEFAULT '0',
  `note` varchar(500) COLLATE utf8mb4_0900_bin DEFAULT NULL,
  PRIMARY KEY (`calendar`,`day`),
  CONSTRAINT `day must be a real date` CHECK (((month(`day`) * dayofmonth(`day`)) > 0))
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_bin;
INSERT INTO `calendar_day` (`calendar`, `day`, `working`, `note`) VALUES ('cn','2026-10-01',0,'国庆节');
INSERT INTO `calendar_day` (`calendar`, `day`, `working`, `note`) VALUES ('cn','2026-10-10',1,'补班');
CREATE TABLE `cell` (
  `vendor` varchar(16) NOT NULL,
  `code` varchar(16) NOT NULL,
  `name` varchar(40) DEFAULT NULL,
  `lac` int DEFAULT NULL,
  PRIMARY KEY (`vendor`,`code`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci;
INSERT INTO `cell` (`vendor`, `code`, `name`, `lac`) VALUES ('huawei','a','东湖宾馆',1);
INSERT INTO `cell` (`vendor`, `code`, `name`, `lac`) VALUES ('huawei','b','西溪湿地',2);
CREATE TABLE `console_login` (
  `id` varbinary(64) NOT NULL,
  `name` varbinary(191) NOT NULL,
  `proof` varbinary(64) NOT NULL,
  `expires_at` datetime(3) NOT NULL,
  PRIMARY KEY (`id`),
  KEY `console_login_expiry` (`expires_at`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci;
INSERT INTO `console_login` (`id`, `name`, `proof`, `expires_at`) VALUES (0x37393231666663663736613839623538613165613539326530353633326330353436396462623363393037356637366630633136356532643032633164353336,0x6F7073,0x61366261356132363261333232323564336531313831366633333161653530656238653535633638636538623632663936393963613162663637613364663162,'2027-01-11 11:17:17.502');
CREATE TABLE `file_task` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `task_id` varchar(190) COLLATE utf8mb4_0900_bin NOT NULL,
  `user_id` varchar(190) COLLATE utf8mb4_0900_bin NOT NULL,
  `task_type` varchar(32) COLLATE utf8mb4_0900_bin NOT NULL,
  `business_type` varchar(190) COLLATE utf8mb4_0900_bin NOT NULL,
  `business_data` text COLLATE utf8mb4_0900_bin,
  `task_status` varchar(16) COLLATE utf8mb4_0900_bin NOT NULL DEFAULT 'processing',
  `url` varchar(512) COLLATE utf8mb4_0900_bin DEFAULT NULL,
  `result_url` varchar(512) COLLATE utf8mb4_0900_bin DEFAULT NULL,
  `result_message` text COLLATE utf8mb4_0900_bin,
  `ext` text COLLATE utf8mb4_0900_bin,
  `created_time` datetime(3) NOT NULL DEFAULT (utc_timestamp(3)),
  `modified_time` datetime(3) NOT NULL DEFAULT (utc_timestamp(3)),
  `lang` varchar(32) COLLATE utf8mb4_0900_bin NOT NULL DEFAULT '',
  `dry_run` tinyint NOT NULL DEFAULT '0',
  `format` varchar(16) COLLATE utf8mb4_0900_bin NOT NULL DEFAULT '',
  `file_name` varchar(255) COLLATE utf8mb4_0900_bin NOT NULL DEFAULT '',
  `result_name` varchar(255) COLLATE utf8mb4_0900_bin NOT NULL DEFAULT '',
  `phase` varchar(16) COLLATE utf8mb4_0900_bin NOT NULL DEFAULT 'waiting',
  `rows_read` bigint NOT NULL DEFAULT '0',
  `rows_written` bigint NOT NULL DEFAULT '0',
  `rows_rejected` bigint NOT NULL DEFAULT '0',
  `rows_skipped` bigint NOT NULL DEFAULT '0',
  `expired` tinyint NOT NULL DEFAULT '0',
  `instance_id` bigint DEFAULT NULL,
  `last_line` int NOT NULL DEFAULT '0',
  `sent_line` int NOT NULL DEFAULT '0',
  `committed` text COLLATE utf8mb4_0900_bin,
  PRIMARY KEY (`id`),
  UNIQUE KEY `file_task_id` (`task_id`),
  KEY `file_task_user` (`user_id`,`id`),
  KEY `file_task_queue` (`task_status`,`instance_id`),
  KEY `file_task_age` (`expired`,`modified_time`)
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_bin;
INSERT INTO `file_task` (`id`, `task_id`, `user_id`, `task_type`, `business_type`, `business_data`, `task_status`, `url`, `result_url`, `result_message`, `ext`, `created_time`, `modified_time`, `lang`, `dry_run`, `format`, `file_name`, `result_name`, `phase`, `rows_read`, `rows_written`, `rows_rejected`, `rows_skipped`, `expired`, `instance_id`, `last_line`, `sent_line`, `committed`) VALUES (1,'t-export','张三','export','cells',NULL,'completed',NULL,'tasks/202701/qema22ycejj6b5p42koiceavqe.csv','2 exported',NULL,'2027-01-04 11:17:20.771','2027-01-04 11:17:20.784','en',0,'','','cells_20270104_191720.csv','done',2,2,0,0,0,4,0,0,NULL);
INSERT INTO `file_task` (`id`, `task_id`, `user_id`, `task_type`, `business_type`, `business_data`, `task_status`, `url`, `result_url`, `result_message`, `ext`, `created_time`, `modified_time`, `lang`, `dry_run`, `format`, `file_name`, `result_name`, `phase`, `rows_read`, `rows_written`, `rows_rejected`, `rows_skipped`, `expired`, `instance_id`, `last_line`, `sent_line`, `committed`) VALUES (2,'t-import','张三','import','notes',NULL,'processing','tasks/202701/aqhogwmmhq52twrt455k6f262x.upload',NULL,NULL,NULL,'2027-01-04 11:17:20.812','2027-01-04 11:17:20.830','en',0,'','notes.csv','','writing',5,2,1,0,0,5,4,4,'2 imported, 1 rejected; 2 after row 4 not imported; the first bad row is row 3: n \"x\" is not a whole number');
CREATE TABLE `file_task_batch` (
  `task` bigint NOT NULL,
  `last_line` int NOT NULL,
  `bad_rows` longtext NOT NULL,
  PRIMARY KEY (`task`,`last_line`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci;
INSERT INTO `file_task_batch` (`task`, `last_line`, `bad_rows`) VALUES (2,4,'[{\"line\":3,\"fields\":[0],\"reason\":\"n \\\"x\\\" is not a whole number\"}]');
CREATE TABLE `file_task_gate` (
  `id` int NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci;
INSERT INTO `file_task_gate` (`id`) VALUES (1);
CREATE TABLE `ingest_file` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `run_id` bigint NOT NULL,
  `scheduled_at` datetime(3) NOT NULL,
  `feed` varchar(190) COLLATE utf8mb4_0900_bin NOT NULL,
  `source` varchar(190) COLLATE utf8mb4_0900_bin NOT NULL,
  `state` varchar(16) COLLATE utf8mb4_0900_bin NOT NULL,
  `path` text COLLATE utf8mb4_0900_bin NOT NULL,
  `size` bigint NOT NULL,
  `modified_at` datetime(3) DEFAULT NULL,
  `hash` char(32) COLLATE utf8mb4_0900_bin NOT NULL,
  `encoding` varchar(32) COLLATE utf8mb4_0900_bin NOT NULL,
  `rows_read` bigint NOT NULL,
  `rows_inserted` bigint NOT NULL,
  `rows_updated` bigint NOT NULL,
  `rows_deleted` bigint NOT NULL,
  `rows_unchanged` bigint NOT NULL,
  `rows_rejected` bigint NOT NULL,
  `loaded_at` datetime(3) NOT NULL,
  `load_id` varchar(32) COLLATE utf8mb4_0900_bin NOT NULL,
  `pattern` text COLLATE utf8mb4_0900_bin NOT NULL,
  `file_date` datetime(3) DEFAULT NULL,
  `name_hash` char(32) COLLATE utf8mb4_0900_bin NOT NULL,
  `scope_hash` char(32) COLLATE utf8mb4_0900_bin NOT NULL,
  `config_hash` char(32) COLLATE utf8mb4_0900_bin NOT NULL,
  `scope_rows` bigint NOT NULL,
  PRIMARY KEY (`id`),
  KEY `ingest_file_latest` (`feed`,`source`,`scope_hash`),
  KEY `ingest_file_day` (`feed`,`source`,`scheduled_at`),
  KEY `ingest_file_name` (`name_hash`),
  KEY `ingest_file_hash` (`hash`),
  KEY `ingest_file_load` (`load_id`)
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_bin;
INSERT INTO `ingest_file` (`id`, `run_id`, `scheduled_at`, `feed`, `source`, `state`, `path`, `size`, `modified_at`, `hash`, `encoding`, `rows_read`, `rows_inserted`, `rows_updated`, `rows_deleted`, `rows_unchanged`, `rows_rejected`, `loaded_at`, `load_id`, `pattern`, `file_date`, `name_hash`, `scope_hash`, `config_hash`, `scope_rows`) VALUES (1,2,'2027-01-04 11:17:19.245','calls','switch','loaded','calls_1.csv',29,'2027-01-04 11:17:15.323','ae7e9a24fd7a38d36a43470df7c0868a','utf-8',2,2,0,0,0,0,'2027-01-04 11:17:19.343','myh6qaulPSLOOHAUDGMWFD7F','calls_*.csv',NULL,'65e586b4560acdb321af2e840ed1918e','ad6b5edfbf475ae277c0d9d998e0e462','d4e7ff7c803bb1fd8615eea3261b59e8',2);
INSERT INTO `ingest_file` (`id`, `run_id`, `scheduled_at`, `feed`, `source`, `state`, `path`, `size`, `modified_at`, `hash`, `encoding`, `rows_read`, `rows_inserted`, `rows_updated`, `rows_deleted`, `rows_unchanged`, `rows_rejected`, `loaded_at`, `load_id`, `pattern`, `file_date`, `name_hash`, `scope_hash`, `config_hash`, `scope_rows`) VALUES (2,1,'2027-01-04 11:17:19.245','cells','hw','loaded','cells.csv',67,'2027-01-04 11:17:15.323','e9292140d975e74966539dd67aa59ec5','utf-8',3,2,0,0,0,1,'2027-01-04 11:17:19.358','myh6qaukR6742UNXBMLQIR5Y','cells.csv',NULL,'8f45a53ba0ba7186f1eb5c16599c326a','22c03d8e1fb00ebc395b770abaac8d24','ea8aa58990bc33fd6c6d5a037e25a097',2);
CREATE TABLE `ingest_reject` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `run_id` bigint NOT NULL,
  `feed` varchar(190) COLLATE utf8mb4_0900_bin NOT NULL,
  `source` varchar(190) COLLATE utf8mb4_0900_bin NOT NULL,
  `path` text COLLATE utf8mb4_0900_bin NOT NULL,
  `line` bigint NOT NULL,
  `text` mediumtext COLLATE utf8mb4_0900_bin NOT NULL,
  `reason` mediumtext COLLATE utf8mb4_0900_bin NOT NULL,
  `created_at` datetime(3) NOT NULL,
  PRIMARY KEY (`id`),
  KEY `ingest_reject_run` (`run_id`),
  KEY `ingest_reject_age` (`created_at`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_bin;
INSERT INTO `ingest_reject` (`id`, `run_id`, `feed`, `source`, `path`, `line`, `text`, `reason`, `created_at`) VALUES (1,1,'cells','hw','cells.csv',4,'c,滨江大厦,12a','lac \"12a\" is not a whole number','2027-01-04 11:17:19.345');
CREATE TABLE `ingest_source` (
  `feed` varchar(190) COLLATE utf8mb4_0900_bin NOT NULL,
  `source` varchar(190) COLLATE utf8mb4_0900_bin NOT NULL,
  `run_id` bigint NOT NULL,
  `schedule_name` varchar(190) COLLATE utf8mb4_0900_bin NOT NULL,
  `outcome` varchar(16) COLLATE utf8mb4_0900_bin NOT NULL,
  `reason` mediumtext COLLATE utf8mb4_0900_bin NOT NULL,
  `path` text COLLATE utf8mb4_0900_bin NOT NULL,
  `rows_read` bigint NOT NULL,
  `rows_inserted` bigint NOT NULL,
  `rows_updated` bigint NOT NULL,
  `rows_deleted` bigint NOT NULL,
  `rows_unchanged` bigint NOT NULL,
  `rows_rejected` bigint NOT NULL,
  `checked_at` datetime(3) NOT NULL,
  `last_success_at` datetime(3) DEFAULT NULL,
  `last_loaded_at` datetime(3) DEFAULT NULL,
  PRIMARY KEY (`feed`,`source`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_bin;
INSERT INTO `ingest_source` (`feed`, `source`, `run_id`, `schedule_name`, `outcome`, `reason`, `path`, `rows_read`, `rows_inserted`, `rows_updated`, `rows_deleted`, `rows_unchanged`, `rows_rejected`, `checked_at`, `last_success_at`, `last_loaded_at`) VALUES ('calls','switch',2,'calls','loaded','','calls_1.csv',2,2,0,0,0,0,'2027-01-04 11:17:19.344','2027-01-04 11:17:19.344','2027-01-04 11:17:19.344');
INSERT INTO `ingest_source` (`feed`, `source`, `run_id`, `schedule_name`, `outcome`, `reason`, `path`, `rows_read`, `rows_inserted`, `rows_updated`, `rows_deleted`, `rows_unchanged`, `rows_rejected`, `checked_at`, `last_success_at`, `last_loaded_at`) VALUES ('cells','hw',1,'基站','loaded','','cells.csv',3,2,0,0,0,1,'2027-01-04 11:17:19.360','2027-01-04 11:17:19.360','2027-01-04 11:17:19.360');
CREATE TABLE `job_instance` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `schedule_name` varchar(190) COLLATE utf8mb4_0900_bin NOT NULL DEFAULT '',
  `job_key` varchar(190) COLLATE utf8mb4_0900_bin NOT NULL DEFAULT '',
  `params` text COLLATE utf8mb4_0900_bin,
  `cause` varchar(16) COLLATE utf8mb4_0900_bin NOT NULL DEFAULT 'manual',
  `task_id` varchar(190) COLLATE utf8mb4_0900_bin DEFAULT NULL,
  `scheduled_at` datetime(3) NOT NULL DEFAULT (utc_timestamp(3)),
  `attempt` int NOT NULL DEFAULT '1',
  `node` varchar(190) COLLATE utf8mb4_0900_bin DEFAULT NULL,
  `state` varchar(16) COLLATE utf8mb4_0900_bin NOT NULL DEFAULT 'queued',
  `result` varchar(16) COLLATE utf8mb4_0900_bin DEFAULT NULL,
  `started_at` datetime(3) DEFAULT NULL,
  `finished_at` datetime(3) DEFAULT NULL,
  `message` text COLLATE utf8mb4_0900_bin,
  `summary` mediumtext COLLATE utf8mb4_0900_bin,
  `progress_done` bigint DEFAULT NULL,
  `progress_total` bigint DEFAULT NULL,
  `progress_message` text COLLATE utf8mb4_0900_bin,
  `cancel_requested` tinyint unsigned NOT NULL DEFAULT '0',
  `entry` varchar(190) COLLATE utf8mb4_0900_bin NOT NULL DEFAULT '',
  `timezone` varchar(64) COLLATE utf8mb4_0900_bin NOT NULL DEFAULT '',
  `timeout_s` int NOT NULL DEFAULT '0',
  `max_attempts` int NOT NULL DEFAULT '1',
  `retry_delay_s` int NOT NULL DEFAULT '0',
  `repeatable` tinyint NOT NULL DEFAULT '0',
  `losses` int NOT NULL DEFAULT '0',
  `retry_of` bigint DEFAULT NULL,
  `planned` tinyint DEFAULT NULL,
  `lane` varchar(255) COLLATE utf8mb4_0900_bin DEFAULT NULL,
  `lane_limit` int NOT NULL DEFAULT '1',
  `lane_slot` int DEFAULT NULL,
  `not_before` datetime(3) DEFAULT NULL,
  `ready_at` datetime(3) DEFAULT '9999-01-01 00:00:00.000',
  PRIMARY KEY (`id`),
  UNIQUE KEY `job_instance_fire` (`schedule_name`,`scheduled_at`,`attempt`,`planned`),
  UNIQUE KEY `job_instance_lane` (`lane`,`lane_slot`),
  KEY `job_instance_queue` (`state`,`cancel_requested`,`ready_at`),
  KEY `job_instance_result` (`result`,`scheduled_at`,`schedule_name`),
  KEY `job_instance_time` (`scheduled_at`),
  KEY `job_instance_task` (`task_id`),
  CONSTRAINT `scheduled_at must be a real date` CHECK (((month(`scheduled_at`) * dayofmonth(`scheduled_at`)) > 0)),
  CONSTRAINT `to run it again, insert a new row` CHECK (((`state` <> _utf8mb4'queued') or (`result` is null)))
) ENGINE=InnoDB AUTO_INCREMENT=6 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_bin;
INSERT INTO `job_instance` (`id`, `schedule_name`, `job_key`, `params`, `cause`, `task_id`, `scheduled_at`, `attempt`, `node`, `state`, `result`, `started_at`, `finished_at`, `message`, `summary`, `progress_done`, `progress_total`, `progress_message`, `cancel_requested`, `entry`, `timezone`, `timeout_s`, `max_attempts`, `retry_delay_s`, `repeatable`, `losses`, `retry_of`, `planned`, `lane`, `lane_limit`, `lane_slot`, `not_before`, `ready_at`) VALUES (1,'基站','ingest','{\"feed\":\"cells\"}','manual',NULL,'2027-01-04 11:17:19.245',1,'node1-22765-frnn4y','over','completed','2027-01-04 11:17:19.321','2027-01-04 11:17:19.360','1 source loaded: 3 read, 2 inserted, 0 updated, 0 deleted, 1 rejected','{\"hw\":{\"outcome\":\"loaded\",\"file\":\"cells.csv\",\"files\":1,\"encoding\":\"utf-8\",\"read\":3,\"inserted\":2,\"updated\":0,\"deleted\":0,\"unchanged\":0,\"rejected\":1}}',100,100,'hw: loaded',0,'cells','',0,3,10,1,0,NULL,NULL,NULL,1,NULL,NULL,'2027-01-04 11:17:19.317');
INSERT INTO `job_instance` (`id`, `schedule_name`, `job_key`, `params`, `cause`, `task_id`, `scheduled_at`, `attempt`, `node`, `state`, `result`, `started_at`, `finished_at`, `message`, `summary`, `progress_done`, `progress_total`, `progress_message`, `cancel_requested`, `entry`, `timezone`, `timeout_s`, `max_attempts`, `retry_delay_s`, `repeatable`, `losses`, `retry_of`, `planned`, `lane`, `lane_limit`, `lane_slot`, `not_before`, `ready_at`) VALUES (2,'calls','ingest','{\"feed\": \"calls\"}','manual',NULL,'2027-01-04 11:17:19.245',1,'node1-22765-frnn4y','over','completed','2027-01-04 11:17:19.321','2027-01-04 11:17:19.345','1 source loaded: 2 read, 2 inserted, 0 updated, 0 deleted, 0 rejected','{\"switch\":{\"outcome\":\"loaded\",\"file\":\"calls_1.csv\",\"files\":1,\"encoding\":\"utf-8\",\"read\":2,\"inserted\":2,\"updated\":0,\"deleted\":0,\"unchanged\":0,\"rejected\":0}}',100,100,'switch: loaded',0,'calls','',0,1,10,1,0,NULL,NULL,NULL,1,NULL,NULL,'2027-01-04 11:17:19.318');
INSERT INTO `job_instance` (`id`, `schedule_name`, `job_key`, `params`, `cause`, `task_id`, `scheduled_at`, `attempt`, `node`, `state`, `result`, `started_at`, `finished_at`, `message`, `summary`, `progress_done`, `progress_total`, `progress_message`, `cancel_requested`, `entry`, `timezone`, `timeout_s`, `max_attempts`, `retry_delay_s`, `repeatable`, `losses`, `retry_of`, `planned`, `lane`, `lane_limit`, `lane_slot`, `not_before`, `ready_at`) VALUES (3,'report','noop',NULL,'run_after',NULL,'2027-01-04 11:17:19.245',1,'node1-22765-frnn4y','over','completed','2027-01-04 11:17:19.371','2027-01-04 11:17:19.371',NULL,NULL,NULL,NULL,NULL,0,'','',0,1,10,0,0,NULL,NULL,NULL,1,NULL,NULL,'2027-01-04 11:17:19.366');
INSERT INTO `job_instance` (`id`, `schedule_name`, `job_key`, `params`, `cause`, `task_id`, `scheduled_at`, `attempt`, `node`, `state`, `result`, `started_at`, `finished_at`, `message`, `summary`, `progress_done`, `progress_total`, `progress_message`, `cancel_requested`, `entry`, `timezone`, `timeout_s`, `max_attempts`, `retry_delay_s`, `repeatable`, `losses`, `retry_of`, `planned`, `lane`, `lane_limit`, `lane_slot`, `not_before`, `ready_at`) VALUES (4,'','export','{\"name\":\"cells\",\"task_id\":\"t-export\"}','task','t-export','2027-01-04 11:17:20.768',1,'node1-22765-frnn4y','over','completed','2027-01-04 11:17:20.776','2027-01-04 11:17:20.786','2 read, 2 written, 0 rejected, 0 skipped','{\"read\":2,\"written\":2,\"rejected\":0,\"skipped\":0}',2,2,'saving the result',0,'cells','',0,1,0,1,0,NULL,NULL,NULL,2,NULL,NULL,'2027-01-04 11:17:20.771');
INSERT INTO `job_instance` (`id`, `schedule_name`, `job_key`, `params`, `cause`, `task_id`, `scheduled_at`, `attempt`, `node`, `state`, `result`, `started_at`, `finished_at`, `message`, `summary`, `progress_done`, `progress_total`, `progress_message`, `cancel_requested`, `entry`, `timezone`, `timeout_s`, `max_attempts`, `retry_delay_s`, `repeatable`, `losses`, `retry_of`, `planned`, `lane`, `lane_limit`, `lane_slot`, `not_before`, `ready_at`) VALUES (5,'','import','{\"name\":\"notes\",\"task_id\":\"t-import\"}','task','t-import','2027-01-04 11:17:20.810',1,'node1-22765-frnn4y','running',NULL,'2027-01-04 11:17:20.820',NULL,NULL,NULL,3,5,'importing row 4',0,'notes','',0,1,0,1,0,NULL,NULL,'import:notes',1,1,NULL,'2027-01-04 11:17:20.812');
CREATE TABLE `job_log` (
  `instance_id` bigint NOT NULL,
  `line` int NOT NULL,
  `logged_at` datetime(3) NOT NULL,
  `level` varchar(16) COLLATE utf8mb4_0900_bin NOT NULL,
  `message` text COLLATE utf8mb4_0900_bin NOT NULL,
  PRIMARY KEY (`instance_id`,`line`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_bin;
INSERT INTO `job_log` (`instance_id`, `line`, `logged_at`, `level`, `message`) VALUES (1,1,'2027-01-04 11:17:19.360','INFO','source loaded source=hw file=cells.csv read=3 inserted=2 updated=0 deleted=0 rejected=1 reason=\"\"');
INSERT INTO `job_log` (`instance_id`, `line`, `logged_at`, `level`, `message`) VALUES (2,1,'2027-01-04 11:17:19.344','INFO','source loaded source=switch file=calls_1.csv read=2 inserted=2 updated=0 deleted=0 rejected=0 reason=\"\"');
INSERT INTO `job_log` (`instance_id`, `line`, `logged_at`, `level`, `message`) VALUES (4,1,'2027-01-04 11:17:20.786','INFO','2 exported');
INSERT INTO `job_log` (`instance_id`, `line`, `logged_at`, `level`, `message`) VALUES (5,1,'2027-01-04 11:17:20.828','INFO','row 3: n \"x\" is not a whole number');
CREATE TABLE `node` (
  `id` varchar(190) COLLATE utf8mb4_0900_bin NOT NULL,
  `owner` varchar(64) COLLATE utf8mb4_0900_bin NOT NULL,
  `host` varchar(255) COLLATE utf8mb4_0900_bin NOT NULL,
  `pid` int NOT NULL,
  `kind` varchar(16) COLLATE utf8mb4_0900_bin NOT NULL,
  `version` varchar(190) COLLATE utf8mb4_0900_bin NOT NULL,
  `workers` int NOT NULL,
  `abilities` mediumtext COLLATE utf8mb4_0900_bin NOT NULL,
  `started_at` datetime(3) NOT NULL,
  `heartbeat_at` datetime(3) NOT NULL,
  `lease_ms` bigint NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_bin;
INSERT INTO `node` (`id`, `owner`, `host`, `pid`, `kind`, `version`, `workers`, `abilities`, `started_at`, `heartbeat_at`, `lease_ms`) VALUES ('node1-22765-frnn4y','BH2JRBF5JCB5TCJ7FQPMM54X5J','node1',22765,'serve','(devel)',64,'{\"command\":null,\"export\":[\"cells\"],\"http\":null,\"import\":[\"notes\"],\"ingest\":[\"calls\",\"cells\"],\"noop\":null,\"sql\":null}','2027-01-04 11:17:16.040','2027-01-04 11:17:21.045',30000);
CREATE TABLE `note` (
  `n` int NOT NULL,
  `body` varchar(40) DEFAULT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci;
INSERT INTO `note` (`n`, `body`) VALUES (1,'one');
INSERT INTO `note` (`n`, `body`) VALUES (2,'two');
CREATE TABLE `notice` (
  `subject` varchar(255) COLLATE utf8mb4_0900_bin NOT NULL,
  `target` varchar(64) COLLATE utf8mb4_0900_bin NOT NULL,
  `event` varchar(16) COLLATE utf8mb4_0900_bin NOT NULL,
  `latest` text COLLATE utf8mb4_0900_bin NOT NULL,
  `happened_at` datetime(3) NOT NULL,
  `unsent` int NOT NULL,
  `standing` tinyint NOT NULL,
  `due_at` datetime(3) DEFAULT NULL,
  PRIMARY KEY (`subject`,`target`,`event`),
  KEY `notice_due` (`target`,`due_at`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_bin;
INSERT INTO `notice` (`subject`, `target`, `event`, `latest`, `happened_at`, `unsent`, `standing`, `due_at`) VALUES ('schedule:misspelt','webhook','invalid','{\"event\":\"invalid\",\"at\":\"2027-01-04T11:17:17.796Z\",\"count\":1,\"schedule\":\"misspelt\",\"message\":\"params: feed \\\"cell\\\" is unknown; the config has calls, cells\"}','2027-01-04 11:17:17.796',1,1,'2027-01-04 11:17:17.796');
CREATE TABLE `notice_target` (
  `name` varchar(64) COLLATE utf8mb4_0900_bin NOT NULL,
  `subscription` text COLLATE utf8mb4_0900_bin NOT NULL,
  `subscribed_at` datetime(3) NOT NULL,
  `turn` bigint NOT NULL DEFAULT '0',
  `free_at` datetime(3) NOT NULL,
  `failures` int NOT NULL DEFAULT '0',
  `error` text COLLATE utf8mb4_0900_bin,
  PRIMARY KEY (`name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_bin;
INSERT INTO `notice_target` (`name`, `subscription`, `subscribed_at`, `turn`, `free_at`, `failures`, `error`) VALUES ('webhook','{\"target\":\"webhook\",\"on\":[\"aborted\",\"invalid\"]}','2027-01-04 11:17:16.042',1,'2027-01-04 11:17:23.065',1,'127.0.0.1:18099 answered 503 Service Unavailable: ');
CREATE TABLE `phone_call` (
  `caller` varchar(16) DEFAULT NULL,
  `seconds` int DEFAULT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci;
INSERT INTO `phone_call` (`caller`, `seconds`) VALUES ('001',30);
INSERT INTO `phone_call` (`caller`, `seconds`) VALUES ('001',30);
CREATE TABLE `schedule` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `name` varchar(190) COLLATE utf8mb4_0900_bin NOT NULL,
  `cron` text COLLATE utf8mb4_0900_bin,
  `job_key` varchar(190) COLLATE utf8mb4_0900_bin NOT NULL,
  `params` text COLLATE utf8mb4_0900_bin,
  `enabled` tinyint NOT NULL DEFAULT '1',
  `description` text COLLATE utf8mb4_0900_bin,
  `timezone` varchar(64) COLLATE utf8mb4_0900_bin DEFAULT NULL,
  `cron_dialect` varchar(32) COLLATE utf8mb4_0900_bin DEFAULT NULL,
  `calendar` varchar(190) COLLATE utf8mb4_0900_bin DEFAULT NULL,
  `overlap` varchar(32) COLLATE utf8mb4_0900_bin NOT NULL DEFAULT 'skip',
  `misfire` varchar(32) COLLATE utf8mb4_0900_bin NOT NULL DEFAULT 'run_once',
  `timeout_s` int DEFAULT NULL,
  `max_attempts` int NOT NULL DEFAULT '1',
  `retry_delay_s` int DEFAULT NULL,
  `run_after` text COLLATE utf8mb4_0900_bin,
  `next_fire_at` datetime(3) DEFAULT NULL,
  `error` text COLLATE utf8mb4_0900_bin,
  `entry` varchar(190) COLLATE utf8mb4_0900_bin NOT NULL DEFAULT '',
  `resume_at` datetime(3) DEFAULT NULL,
  `checked` varchar(64) COLLATE utf8mb4_0900_bin NOT NULL DEFAULT '',
  `definition` varchar(64) COLLATE utf8mb4_0900_bin GENERATED ALWAYS AS (sha2(concat_ws(_utf8mb4',',quote(`name`),quote(`cron`),quote(`job_key`),quote(`params`),`enabled`,quote(`timezone`),quote(`cron_dialect`),quote(`calendar`),quote(`overlap`),quote(`misfire`),quote(`timeout_s`),`max_attempts`,quote(`retry_delay_s`),quote(`run_after`)),256)) STORED,
  `edited` tinyint GENERATED ALWAYS AS ((`checked` <> `definition`)) STORED,
  `invalid` tinyint GENERATED ALWAYS AS ((`error` is not null)) STORED,
  PRIMARY KEY (`id`),
  UNIQUE KEY `schedule_name` (`name`),
  KEY `schedule_due` (`edited`,`next_fire_at`),
  KEY `schedule_enabled` (`enabled`),
  KEY `schedule_invalid` (`invalid`),
  CONSTRAINT `next_fire_at must be a real date` CHECK (((month(`next_fire_at`) * dayofmonth(`next_fire_at`)) > 0))
) ENGINE=InnoDB AUTO_INCREMENT=6 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_bin;
INSERT INTO `schedule` (`id`, `name`, `cron`, `job_key`, `params`, `enabled`, `description`, `timezone`, `cron_dialect`, `calendar`, `overlap`, `misfire`, `timeout_s`, `max_attempts`, `retry_delay_s`, `run_after`, `next_fire_at`, `error`, `entry`, `resume_at`, `checked`) VALUES (1,'基站','0 30 2 ? * MON-FRI 2099','ingest','{\"feed\":\"cells\"}',1,'每晚加载',NULL,NULL,'cn','skip','run_once',NULL,3,NULL,NULL,'2098-12-31 18:30:00.000',NULL,'cells',NULL,'4dc8c214769e2b77b5e909ad8e85760c19338b9cdb0fa67bfede444b36d21972');
INSERT INTO `schedule` (`id`, `name`, `cron`, `job_key`, `params`, `enabled`, `description`, `timezone`, `cron_dialect`, `calendar`, `overlap`, `misfire`, `timeout_s`, `max_attempts`, `retry_delay_s`, `run_after`, `next_fire_at`, `error`, `entry`, `resume_at`, `checked`) VALUES (2,'calls','0 0 3 * * ? 2099','ingest','{\"feed\": \"calls\"}',1,NULL,NULL,NULL,NULL,'skip','run_once',NULL,1,NULL,NULL,'2098-12-31 19:00:00.000',NULL,'calls',NULL,'80a1e87a80ba568a30f250b6059b719dfa7b595d95c2f37a44071c81fde1b05d');
INSERT INTO `schedule` (`id`, `name`, `cron`, `job_key`, `params`, `enabled`, `description`, `timezone`, `cron_dialect`, `calendar`, `overlap`, `misfire`, `timeout_s`, `max_attempts`, `retry_delay_s`, `run_after`, `next_fire_at`, `error`, `entry`, `resume_at`, `checked`) VALUES (3,'misspelt','@daily','ingest','{\"feed\": \"cell\"}',1,NULL,NULL,NULL,NULL,'skip','run_once',NULL,1,NULL,NULL,NULL,'params: feed \"cell\" is unknown; the config has calls, cells','',NULL,'259e3030de1e4e3f218156d33dce11c1630b8b95a947f805114d93851c49e3db');
INSERT INTO `schedule` (`id`, `name`, `cron`, `job_key`, `params`, `enabled`, `description`, `timezone`, `cron_dialect`, `calendar`, `overlap`, `misfire`, `timeout_s`, `max_attempts`, `retry_delay_s`, `run_after`, `next_fire_at`, `error`, `entry`, `resume_at`, `checked`) VALUES (4,'report',NULL,'noop',NULL,1,NULL,NULL,NULL,NULL,'skip','run_once',NULL,1,NULL,'基站',NULL,NULL,'',NULL,'811f36451085c10593b68260d341b43dfc0b8ce5c0e3425c0a3ce694d374c7c8');
INSERT INTO `schedule` (`id`, `name`, `cron`, `job_key`, `params`, `enabled`, `description`, `timezone`, `cron_dialect`, `calendar`, `overlap`, `misfire`, `timeout_s`, `max_attempts`, `retry_delay_s`, `run_after`, `next_fire_at`, `error`, `entry`, `resume_at`, `checked`) VALUES (5,'paused','*/5 * * * *','noop',NULL,0,NULL,NULL,NULL,NULL,'skip','run_once',NULL,1,NULL,NULL,NULL,NULL,'',NULL,'b13bc60fb0f6ac7d21a8ae5e59d437314208576137324229b9d8cbe1557794cd');
CREATE TABLE `schedule_parent` (
  `parent` varchar(190) COLLATE utf8mb4_0900_bin NOT NULL,
  `schedule_id` bigint NOT NULL,
  PRIMARY KEY (`parent`,`schedule_id`),
  KEY `schedule_parent_child` (`schedule_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_bin;
INSERT INTO `schedule_parent` (`parent`, `schedule_id`) VALUES ('基站',4);
CREATE TABLE `schedule_signal` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `schedule_id` bigint NOT NULL,
  `scheduled_at` datetime(3) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci;
CREATE TABLE `schedule_status` (
  `schedule_name` varchar(190) COLLATE utf8mb4_0900_bin NOT NULL,
  `last_run_id` bigint NOT NULL,
  `last_result` varchar(16) COLLATE utf8mb4_0900_bin NOT NULL,
  `last_finished_at` datetime(3) NOT NULL,
  `last_success_at` datetime(3) DEFAULT NULL,
  `failed_run_id` bigint DEFAULT NULL,
  PRIMARY KEY (`schedule_name`),
  KEY `schedule_status_failed` (`failed_run_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_bin;
INSERT INTO `schedule_status` (`schedule_name`, `last_run_id`, `last_result`, `last_finished_at`, `last_success_at`, `failed_run_id`) VALUES ('calls',2,'completed','2027-01-04 11:17:19.345','2027-01-04 11:17:19.345',NULL);
INSERT INTO `schedule_status` (`schedule_name`, `last_run_id`, `last_result`, `last_finished_at`, `last_success_at`, `failed_run_id`) VALUES ('report',3,'completed','2027-01-04 11:17:19.371','2027-01-04 11:17:19.371',NULL);
INSERT INTO `schedule_status` (`schedule_name`, `last_run_id`, `last_result`, `last_finished_at`, `last_success_at`, `failed_run_id`) VALUES ('基站',1,'completed','2027-01-04 11:17:19.360','2027-01-04 11:17:19.360',NULL);
CREATE TABLE `schedulerd_version` (
  `id` bigint unsigned NOT NULL AUTO_INCREMENT,
  `version_id` bigint NOT NULL,
  `is_applied` tinyint(1) NOT NULL,
  `tstamp` datetime DEFAULT CURRENT_TIMESTAMP,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=7 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci;
INSERT INTO `schedulerd_version` (`id`, `version_id`, `is_applied`, `tstamp`) VALUES (1,0,1,'2027-01-04 16:47:15');
INSERT INTO `schedulerd_version` (`id`, `version_id`, `is_applied`, `tstamp`) VALUES (2,1,1,'2027-01-04 16:47:15');
INSERT INTO `schedulerd_version` (`id`, `version_id`, `is_applied`, `tstamp`) VALUES (3,2,1,'2027-01-04 16:47:15');
INSERT INTO `schedulerd_version` (`id`, `version_id`, `is_applied`, `tstamp`) VALUES (4,3,1,'2027-01-04 16:47:15');
INSERT INTO `schedulerd_version` (`id`, `version_id`, `is_applied`, `tstamp`) VALUES (5,4,1,'2027-01-04 16:47:15');
INSERT INTO `schedulerd_version` (`id`, `version_id`, `is_applied`, `tstamp`) VALUES (6,5,1,'2027-01-04 16:47:15');
