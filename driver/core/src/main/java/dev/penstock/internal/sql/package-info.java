/** The one reader of SQL. It tells what a text holds and may do, and never changes it. */
@NullMarked
package dev.penstock.internal.sql;

import org.jspecify.annotations.NullMarked;
