/**
 * PostgreSQL's types: the built-in ones, the settings that choose their formats, and the codecs of
 * arrays, ranges and composites, which are made of other types.
 */
@NullMarked
package dev.penstock.internal.codec;

import org.jspecify.annotations.NullMarked;
