/** ADBA's SqlBlob and SqlClob, over a large object or a private copy of a value. */
@NullMarked
package dev.penstock.internal.adba.lob;

import org.jspecify.annotations.NullMarked;
