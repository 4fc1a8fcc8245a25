package dev.penstock.internal.adba.lob;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.penstock.internal.mapping.Parameters;
import java.nio.channels.AsynchronousByteChannel;
import jdk.incubator.sql2.Operation;
import jdk.incubator.sql2.SqlBlob;
import jdk.incubator.sql2.SqlType;
import org.jspecify.annotations.Nullable;

/** A handle on a large object, or a private copy of a bytea. */
public final class Blob extends Lob implements SqlBlob {
  public Blob(LobSession session, long oid) {
    super(session, new LargeObject(oid));
  }

  public Blob(LobSession session, byte[] bytes) {
    super(session, copyOf(bytes));
  }

  private static PrivateCopy copyOf(byte[] bytes) {
    return new PrivateCopy(new String(bytes, ISO_8859_1));
  }

  @Override
  public void bindTo(Parameters parameters, int index, @Nullable SqlType type) {
    if (content instanceof LargeObject object) {
      parameters.set(index, object.oid(), Parameters.OID);
    } else {
      parameters.set(index, ((PrivateCopy) content).content().getBytes(ISO_8859_1), type);
    }
  }

  @Override
  public Operation<Long> locateOperation(SqlBlob target) {
    return locateLob(target);
  }

  @Override
  public Operation<Long> locateOperation(byte[] target) {
    return locateContent(copyOf(target));
  }

  @Override
  public AsynchronousByteChannel getReadChannel() {
    requireOpen();
    return new BlobChannel(this, true);
  }

  @Override
  public AsynchronousByteChannel getWriteChannel() {
    requireOpen();
    return new BlobChannel(this, false);
  }
}
