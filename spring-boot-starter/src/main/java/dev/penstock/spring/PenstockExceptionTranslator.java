package dev.penstock.spring;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.common.Failures;
import dev.penstock.internal.engine.Stage;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.CannotAcquireLockException;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.dao.EmptyResultDataAccessException;
import org.springframework.dao.IncorrectResultSizeDataAccessException;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.dao.InvalidDataAccessResourceUsageException;
import org.springframework.dao.PermissionDeniedDataAccessException;
import org.springframework.dao.PessimisticLockingFailureException;
import org.springframework.dao.QueryTimeoutException;
import org.springframework.dao.TransientDataAccessResourceException;
import org.springframework.dao.UncategorizedDataAccessException;
import org.springframework.dao.support.PersistenceExceptionTranslator;

/**
 * Translates a {@link PenstockException} by its SQLSTATE, also from inside the wrapper that {@code
 * join()} puts around it. The original is the cause.
 */
public final class PenstockExceptionTranslator implements PersistenceExceptionTranslator {
  private static final class Uncategorized extends UncategorizedDataAccessException {
    Uncategorized(String message, Throwable cause) {
      super(message, cause);
    }
  }

  /** Makes a translator, which has no state. */
  public PenstockExceptionTranslator() {}

  @Override
  public @Nullable DataAccessException translateExceptionIfPossible(RuntimeException thrown) {
    return PenstockException.in(thrown).map(PenstockExceptionTranslator::translate).orElse(null);
  }

  /** Any other failure stays as it is, but for a future's wrapper. */
  static Throwable translated(Throwable thrown) {
    Throwable failure = Objects.requireNonNull(Stage.unwrap(thrown));
    return failure instanceof PenstockException reported ? translate(reported) : failure;
  }

  static DataAccessException translate(PenstockException cause) {
    String state = String.valueOf(cause.getSqlState());
    String message = String.valueOf(cause.getMessage());
    // The server uses these two states for other things than a result of the wrong size.
    if (cause.getFields().isEmpty() && state.equals(Failures.NO_ROW)) {
      return new EmptyResultDataAccessException(message, 1, cause);
    } else if (cause.getFields().isEmpty() && state.equals(Failures.TOO_MANY_ROWS)) {
      return new IncorrectResultSizeDataAccessException(message, 1, cause);
    }
    return switch (state) {
      case "23505" -> new DuplicateKeyException(message, cause);
      case "42501" -> new PermissionDeniedDataAccessException(message, cause);
      case Failures.SERIALIZATION_FAILURE, Failures.LOCK_TIMEOUT ->
          new CannotAcquireLockException(message, cause);
      case Failures.CANCELLED -> new QueryTimeoutException(message, cause);
      case Failures.CANNOT_CONNECT, Failures.CANNOT_CONNECT_NOW ->
          new TransientDataAccessResourceException(message, cause);
      // It may have committed, so it must not look like something to retry.
      case Failures.OUTCOME_UNKNOWN -> new DataAccessResourceFailureException(message, cause);
      default -> ofClass(state.substring(0, 2), message, cause);
    };
  }

  private static DataAccessException ofClass(String stateClass, String message, Throwable cause) {
    return switch (stateClass) {
      case "21", "22", "23", "27", "44" -> new DataIntegrityViolationException(message, cause);
      case "07", "42" -> new InvalidDataAccessResourceUsageException(message, cause);
      case "0A", "25", "2D" -> new InvalidDataAccessApiUsageException(message, cause);
      case "28" -> new PermissionDeniedDataAccessException(message, cause);
      case "40" -> new PessimisticLockingFailureException(message, cause);
      case "53" -> new TransientDataAccessResourceException(message, cause);
      case "08", "54", "57", "58" -> new DataAccessResourceFailureException(message, cause);
      default -> new Uncategorized(message, cause);
    };
  }
}
