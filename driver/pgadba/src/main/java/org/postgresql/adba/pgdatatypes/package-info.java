/** pgAdba's geometric and range values. Each prints as the server reads it. */
@NullMarked
package org.postgresql.adba.pgdatatypes;

import org.jspecify.annotations.NullMarked;
