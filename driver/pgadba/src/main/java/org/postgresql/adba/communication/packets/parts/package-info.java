/** pgAdba's parameter types. */
@NullMarked
package org.postgresql.adba.communication.packets.parts;

import org.jspecify.annotations.NullMarked;
