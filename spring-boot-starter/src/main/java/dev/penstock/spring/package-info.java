/** Spring Boot auto-configuration: beans from {@code penstock.*}, health, metrics and traces. */
@NullMarked
package dev.penstock.spring;

import org.jspecify.annotations.NullMarked;
