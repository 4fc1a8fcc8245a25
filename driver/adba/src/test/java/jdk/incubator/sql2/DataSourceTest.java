package jdk.incubator.sql2;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class DataSourceTest {
  private final Recorder driver = new Recorder();

  public static final class Factory implements DataSourceFactory {
    @Override
    public DataSource.Builder builder() {
      return new Recorder().fake(DataSource.Builder.class);
    }
  }

  @Test
  void findsAFactoryByItsClassName() {
    assertThat(DataSourceFactory.newFactory(Factory.class.getName())).isInstanceOf(Factory.class);
    assertThat(DataSourceFactory.newFactory("no.such.Factory")).isNull();
    assertThatIllegalArgumentException().isThrownBy(() -> DataSourceFactory.newFactory(null));
  }

  @Test
  void findsAFactoryThatTheContextLoaderCannotSee() {
    Thread thread = Thread.currentThread();
    ClassLoader usual = thread.getContextClassLoader();
    thread.setContextClassLoader(ClassLoader.getPlatformClassLoader());
    try {
      assertThat(DataSourceFactory.newFactory(Factory.class.getName())).isNotNull();
    } finally {
      thread.setContextClassLoader(usual);
    }
  }

  @Test
  void urlUserAndPasswordAreFixedProperties() {
    DataSource.Builder builder = driver.fake(DataSource.Builder.class);

    builder.url("u");
    builder.username("n");
    builder.password("p");

    assertThat(driver.calls).containsOnly("sessionProperty");
    assertThat(driver.arguments)
        .containsExactly(
            AdbaSessionProperty.URL,
            "u",
            AdbaSessionProperty.USER,
            "n",
            AdbaSessionProperty.PASSWORD,
            "p");
  }

  @Test
  void aRegisteredPropertyGetsItsOwnDefault() {
    DataSource.Builder builder = driver.fake(DataSource.Builder.class);

    builder.registerSessionProperty(AdbaSessionProperty.READ_ONLY);

    assertThat(driver.calls).containsExactly("defaultSessionProperty");
    assertThat(driver.arguments).containsExactly(AdbaSessionProperty.READ_ONLY, false);
    assertThatIllegalArgumentException().isThrownBy(() -> builder.registerSessionProperty(null));
  }

  @Test
  void getSessionBuildsAndAttaches() {
    DataSource source = driver.fake(DataSource.class);
    Consumer<Throwable> handler = error -> {};

    source.getSession();
    source.getSession(handler);

    assertThat(driver.calls)
        .containsSubsequence("builder.build", "build.submit", "builder.build", "build.submit");
    assertThat(driver.arguments).containsExactly(handler);
  }

  @Test
  void translatesNoSql() {
    DataSource source = driver.fake(DataSource.class);

    assertThat(source.supportedTranslateSqlFormats()).isEmpty();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> source.translateSql("JDBC", "{fn now()}"));
  }
}
