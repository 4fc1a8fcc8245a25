package dev.penstock.api;

/**
 * What a {@code NOTIFY} sent.
 *
 * @param payload empty if there was none
 * @param processId the server process that sent it
 */
public record Notification(String channel, String payload, int processId) {}
