/** pgAdba's factory and properties. */
@NullMarked
package org.postgresql.adba;

import org.jspecify.annotations.NullMarked;
