package dev.penstock.internal.adba.lob;

import dev.penstock.internal.mapping.Parameters;
import dev.penstock.internal.wire.Unicode;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.Reader;
import java.io.Writer;
import java.nio.charset.MalformedInputException;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import jdk.incubator.sql2.Operation;
import jdk.incubator.sql2.SqlClob;
import jdk.incubator.sql2.SqlType;
import org.jspecify.annotations.Nullable;

/** A private copy of a text. Its Reader and Writer wait for their turn on the session. */
public final class Clob extends Lob implements SqlClob {
  public Clob(LobSession session, String text) {
    super(session, new PrivateCopy(text));
  }

  @Override
  public void bindTo(Parameters parameters, int index, @Nullable SqlType type) {
    parameters.set(index, ((PrivateCopy) content).content(), type);
  }

  @Override
  public Operation<Long> locateOperation(SqlClob target) {
    return locateLob(target);
  }

  @Override
  public Operation<Long> locateOperation(CharSequence target) {
    return locateContent(new PrivateCopy(target.toString()));
  }

  @Override
  public Reader getReader() {
    requireOpen();
    return new ClobReader();
  }

  @Override
  public Writer getWriter() {
    requireOpen();
    return new ClobWriter();
  }

  private <T> T await(Operation<T> operation, boolean streamClosed) throws IOException {
    if (streamClosed) {
      throw new IOException("The stream is closed.");
    }
    // Checked first: by the time get() refused, the operation would be on its way.
    session.requireBlockable();
    try {
      return operation.submit().getCompletionStage().toCompletableFuture().get();
    } catch (ExecutionException e) {
      throw new IOException(e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
  }

  private final class ClobReader extends Reader {
    /** A code point may be two chars, so a read can yield more than was asked for. */
    private String surplus = "";

    private boolean closed;

    @Override
    public int read(char[] into, int offset, int length) throws IOException {
      Objects.checkFromIndexSize(offset, length, into.length);
      String data = surplus.isEmpty() ? await(readOperation(length), closed) : surplus;
      int count = Math.min(length, data.length());
      data.getChars(0, count, into, offset);
      surplus = data.substring(count);
      return count == 0 && length > 0 ? -1 : count;
    }

    @Override
    public void close() {
      closed = true;
      surplus = "";
    }
  }

  private final class ClobWriter extends Writer {
    /** The first half of a pair whose second half is still to come. */
    private String held = "";

    private boolean closed;

    @Override
    public void write(char[] from, int offset, int length) throws IOException {
      String data = held + new String(from, offset, length);
      int whole = data.length();
      if (whole > 0 && Character.isHighSurrogate(data.charAt(whole - 1))) {
        whole--;
      }
      if (!Unicode.isWellFormed(data.substring(0, whole))) {
        throw new MalformedInputException(1);
      }
      await(writeOperation(data.substring(0, whole)), closed);
      held = data.substring(whole);
    }

    @Override
    public void flush() {}

    @Override
    public void close() throws IOException {
      boolean torn = !closed && !held.isEmpty();
      closed = true;
      if (torn) {
        throw new MalformedInputException(1);
      }
    }
  }
}
