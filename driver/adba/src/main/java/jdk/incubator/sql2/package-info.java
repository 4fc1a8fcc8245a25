/**
 * Asynchronous Database Access (ADBA): database work that never blocks the caller.
 *
 * <p>A {@link jdk.incubator.sql2.DataSourceFactory} builds a {@link jdk.incubator.sql2.DataSource},
 * which opens a {@link jdk.incubator.sql2.Session}. A session creates each {@link
 * jdk.incubator.sql2.Operation}, which is configured, then submitted, and reports through a {@link
 * java.util.concurrent.CompletionStage}:
 *
 * <pre>{@code
 * session.<List<RowColumn>>rowOperation("select $1 as t")
 *     .set("$1", "hello", AdbaType.VARCHAR)
 *     .collect(Collectors.toList())
 *     .submit()
 *     .getCompletionStage()
 *     .thenApply(rows -> rows.get(0).at("t").get(String.class));
 * }</pre>
 *
 * <p>Three words have a fixed meaning here. A call that <em>throws</em> has changed nothing. An
 * operation that <em>fails</em> completes its stage exceptionally. One that is <em>skipped</em>
 * fails with a {@link jdk.incubator.sql2.SqlSkippedException} and did not run.
 */
@NullMarked
package jdk.incubator.sql2;

import org.jspecify.annotations.NullMarked;
