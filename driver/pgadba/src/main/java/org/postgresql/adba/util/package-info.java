/** pgAdba's row count. */
@NullMarked
package org.postgresql.adba.util;

import org.jspecify.annotations.NullMarked;
