<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.penstock</groupId>
    <artifactId>penstock-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../pom.xml</relativePath>
  </parent>

  <artifactId>penstock-analysis</artifactId>
  <packaging>pom</packaging>
  <description>The tests of the R report, and the linters of all R code and shell scripts</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <maven.test.skip>false</maven.test.skip>
    <skipTests>${maven.test.skip}</skipTests>
    <scripts>${project.basedir}/../scripts</scripts>
  </properties>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <configuration>
          <skip>${skipTests}</skip>
        </configuration>
        <executions>
          <execution>
            <id>with-tools-test</id>
            <phase>test</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>${scripts}/tests/with-tools-test</executable>
            </configuration>
          </execution>
          <execution>
            <id>testthat</id>
            <phase>test</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>${scripts}/with-tools</executable>
              <commandlineArgs>r-dev -- Rscript -e "testthat::test_dir('tests', reporter = 'check', stop_on_warning = TRUE)"</commandlineArgs>
            </configuration>
          </execution>
          <execution>
            <id>lintr</id>
            <phase>verify</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>${scripts}/with-tools</executable>
              <commandlineArgs>r-dev -- Rscript lint.R</commandlineArgs>
            </configuration>
          </execution>
          <execution>
            <id>shellcheck</id>
            <phase>verify</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>${scripts}/check-shell</executable>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
