/** Follows a database's committed changes. Start at {@link dev.penstock.changes.ChangeFeed}. */
@NullMarked
package dev.penstock.changes;

import org.jspecify.annotations.NullMarked;
