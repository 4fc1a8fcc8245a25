/** What puts pgAdba's names onto the driver. It is not exported. */
@NullMarked
package dev.penstock.pgadba;

import org.jspecify.annotations.NullMarked;
