import java.sql.Connection;
import java.sql.DriverManager;
import java.util.*;
import java.util.concurrent.*;
import org.quartz.*;
import org.quartz.impl.StdSchedulerFactory;

/** Fires no-op cron triggers in one second on clustered Quartz, and prints the p99 of their start lag. */
public class Burst {
    static final Queue<Long> lags = new ConcurrentLinkedQueue<>();
    static CountDownLatch left;

    public static class Noop implements Job {
        public void execute(JobExecutionContext run) {
            lags.add(System.currentTimeMillis() - run.getScheduledFireTime().getTime());
            left.countDown();
        }
    }

    public static void main(String[] args) throws Exception {
        String url = args[0];
        int count = Integer.parseInt(args[1]);
        left = new CountDownLatch(count);
        Thread.currentThread().setContextClassLoader(Burst.class.getClassLoader()); // where Quartz looks for Noop

        Connection db = DriverManager.getConnection(url, "root", "");
        byte[] tables = Job.class.getResourceAsStream("impl/jdbcjobstore/tables_mysql_innodb.sql").readAllBytes();
        db.createStatement().execute(new String(tables).strip());

        Scheduler scheduler = new StdSchedulerFactory(settings(url)).getScheduler();
        Map<JobDetail, Set<? extends Trigger>> jobs = new HashMap<>();
        for (int i = 0; i < count; i++) {
            jobs.put(JobBuilder.newJob(Noop.class).withIdentity("job-" + i).build(),
                Set.of(TriggerBuilder.newTrigger().withSchedule(CronScheduleBuilder.cronSchedule("0 0 0 1 1 ?")).build()));
        }
        scheduler.scheduleJobs(jobs, true);
        // Storing them takes a while, so the time is only set afterwards.
        db.createStatement().execute("UPDATE QRTZ_TRIGGERS SET NEXT_FIRE_TIME = " + (System.currentTimeMillis() + 4000));
        scheduler.start();

        left.await();
        System.out.println(lags.stream().sorted().skip(count * 99L / 100 - 1).findFirst().get() + "ms");
        Runtime.getRuntime().halt(0);
    }

    static Properties settings(String url) {
        Properties settings = new Properties();
        String[][] pairs = {
            {"scheduler.instanceId", "AUTO"},
            {"scheduler.batchTriggerAcquisitionMaxCount", "500"},
            {"threadPool.threadCount", "500"},
            {"jobStore.class", "org.quartz.impl.jdbcjobstore.JobStoreTX"},
            {"jobStore.isClustered", "true"},
            {"jobStore.acquireTriggersWithinLock", "true"},
            {"jobStore.misfireThreshold", "3600000"},
            {"jobStore.dataSource", "main"},
            {"dataSource.main.provider", "hikaricp"},
            {"dataSource.main.driver", "org.mariadb.jdbc.Driver"},
            {"dataSource.main.URL", url},
            {"dataSource.main.user", "root"},
            {"dataSource.main.maxConnections", "32"},
        };
        for (String[] pair : pairs) {
            settings.setProperty("org.quartz." + pair[0], pair[1]);
        }
        return settings;
    }
}
