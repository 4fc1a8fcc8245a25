<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.penstock</groupId>
    <artifactId>penstock-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../pom.xml</relativePath>
  </parent>

  <artifactId>penstock-bom</artifactId>
  <packaging>pom</packaging>
  <description>The versions of Penstock's modules</description>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.penstock</groupId>
        <artifactId>penstock-adba</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.penstock</groupId>
        <artifactId>penstock-changes</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.penstock</groupId>
        <artifactId>penstock-driver</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.penstock</groupId>
        <artifactId>penstock-pgadba</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.penstock</groupId>
        <artifactId>penstock-r2dbc</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.penstock</groupId>
        <artifactId>penstock-spring-boot-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <plugins>
      <!-- What is installed has no parent, whose versions of test libraries users would inherit. -->
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>flatten-maven-plugin</artifactId>
        <version>1.8.0</version>
        <configuration>
          <updatePomFile>true</updatePomFile>
          <outputDirectory>${project.build.directory}</outputDirectory>
          <flattenedPomFilename>bom.xml</flattenedPomFilename>
          <pomElements>
            <description>keep</description>
            <dependencyManagement>interpolate</dependencyManagement>
            <dependencies>remove</dependencies>
            <profiles>remove</profiles>
          </pomElements>
        </configuration>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>flatten</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
