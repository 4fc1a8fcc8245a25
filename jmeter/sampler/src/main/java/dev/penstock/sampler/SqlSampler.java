package dev.penstock.sampler;

import java.nio.file.Path;
import org.apache.jmeter.config.Arguments;
import org.apache.jmeter.protocol.java.sampler.JavaSamplerClient;
import org.apache.jmeter.protocol.java.sampler.JavaSamplerContext;
import org.apache.jmeter.samplers.SampleResult;
import org.apache.jmeter.services.FileServer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The class for a Java Request. Each sample runs the next step of a file of SQL, and has that
 * step's name as its label. A thread takes a new row of arguments for each pass through the file.
 */
public final class SqlSampler implements JavaSamplerClient {
  private @Nullable SqlLoad load;
  private @Nullable Driver driver;
  private String problem = "The sampler was not set up.";
  private ArgumentFile.@Nullable Line line;
  private int nextStep;

  @Override
  public Arguments getDefaultParameters() {
    var parameters = new Arguments();
    parameters.addArgument("driver", "penstock");
    parameters.addArgument("database", "${__P(database)}");
    parameters.addArgument("sql", "queries.sql");
    parameters.addArgument("arguments", "");
    parameters.addArgument("connections", "10");
    return parameters;
  }

  @Override
  public void setupTest(JavaSamplerContext context) {
    try {
      load = SqlLoad.open(settingsOf(context));
      driver = load.driver(context.getParameter("driver", "penstock").strip());
    } catch (SqlLoadException e) {
      problem = String.valueOf(e.getMessage());
      LoggerFactory.getLogger(SqlSampler.class).error(problem);
    }
  }

  private static SqlLoad.Settings settingsOf(JavaSamplerContext context) {
    String connections = context.getParameter("connections", "10").strip();
    if (!connections.matches("[1-9][0-9]{0,3}")) {
      throw new SqlLoadException("The sampler's connections must be a number from 1 to 9999.");
    }
    Path planFolder = Path.of(FileServer.getFileServer().getBaseDir());
    String arguments = context.getParameter("arguments", "");
    return new SqlLoad.Settings(
        context.getParameter("database", ""),
        planFolder.resolve(context.getParameter("sql", "")),
        arguments.isEmpty() ? null : planFolder.resolve(arguments),
        Integer.parseInt(connections));
  }

  @Override
  public SampleResult runTest(JavaSamplerContext context) {
    var result = new SampleResult();
    if (load == null || driver == null) {
      result.sampleStart();
      result.setStopThread(true);
      return ended(result, new Failure("setup", problem));
    }
    if (nextStep == 0 || line == null) {
      line = load.nextLine();
    }
    TypedStep step = load.step(nextStep);
    nextStep = (nextStep + 1) % load.stepCount();
    result.setSampleLabel(step.name());
    result.sampleStart();
    return ended(result, driver.run(step, line));
  }

  private static SampleResult ended(SampleResult result, @Nullable Failure failure) {
    result.sampleEnd();
    result.setSuccessful(failure == null);
    result.setResponseCode(failure == null ? "00000" : failure.code());
    result.setResponseMessage(failure == null ? "OK" : failure.description());
    return result;
  }

  @Override
  public void teardownTest(JavaSamplerContext context) {
    if (load != null) {
      load.close();
      load = null;
    }
  }
}
