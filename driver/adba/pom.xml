<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.penstock</groupId>
    <artifactId>penstock-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>penstock-adba</artifactId>
  <description>The Asynchronous Database Access API, jdk.incubator.sql2</description>

  <properties>
    <!-- It counts towards the driver's megabyte. -->
    <maven.compiler.debuglevel>source,lines</maven.compiler.debuglevel>
  </properties>

  <profiles>
    <!-- SignatureTest reads pgAdba's copy of the API. It is a file, never a dependency. -->
    <profile>
      <id>reference-api</id>
      <activation>
        <property>
          <name>!skipTests</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-dependency-plugin</artifactId>
            <executions>
              <execution>
                <phase>process-test-resources</phase>
                <goals>
                  <goal>copy</goal>
                </goals>
                <configuration>
                  <artifactItems>
                    <artifactItem>
                      <groupId>org.postgresql</groupId>
                      <artifactId>pgadba</artifactId>
                      <version>${pgadba.version}</version>
                      <destFileName>pgadba.jar</destFileName>
                    </artifactItem>
                  </artifactItems>
                  <outputDirectory>${project.build.testOutputDirectory}</outputDirectory>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
