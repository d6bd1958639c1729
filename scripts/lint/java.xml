<?xml version="1.0" encoding="UTF-8"?>
<!-- The tools of java.sh, kept apart so that a new bot's project does not carry them. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>spades</groupId>
  <artifactId>lint</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <root>${project.basedir}/../..</root>
  </properties>

  <build>
    <directory>${root}/.tools/java</directory>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.11.0</version>
        <executions>
          <execution>
            <phase>validate</phase>
            <goals>
              <goal>copy</goal>
            </goals>
            <configuration>
              <artifact>com.google.googlejavaformat:google-java-format:1.28.0:jar:all-deps</artifact>
              <outputDirectory>${project.build.directory}</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-checkstyle-plugin</artifactId>
        <version>3.6.0</version>
        <dependencies>
          <dependency>
            <groupId>com.puppycrawl.tools</groupId>
            <artifactId>checkstyle</artifactId>
            <version>12.3.1</version>
          </dependency>
        </dependencies>
        <executions>
          <execution>
            <phase>validate</phase>
            <goals>
              <goal>check</goal>
            </goals>
            <configuration>
              <sourceDirectories>
                <folder>${root}/sdk/java/src/main</folder>
                <folder>${root}/sdk/java/src/test</folder>
                <folder>${root}/sample_bots/java/src</folder>
              </sourceDirectories>
              <consoleOutput>true</consoleOutput>
              <checkstyleRules>
                <module name="Checker">
                  <module name="FileLength">
                    <property name="max" value="400"/>
                  </module>
                  <module name="TreeWalker">
                    <module name="AvoidStarImport"/>
                    <module name="ConstantName"/>
                    <module name="CyclomaticComplexity"/>
                    <module name="EmptyCatchBlock"/>
                    <module name="EqualsHashCode"/>
                    <module name="FallThrough"/>
                    <module name="LocalVariableName"/>
                    <module name="MemberName"/>
                    <module name="MethodName"/>
                    <module name="MissingSwitchDefault"/>
                    <module name="NeedBraces"/>
                    <module name="SimplifyBooleanExpression"/>
                    <module name="StringLiteralEquality"/>
                    <module name="UnusedImports"/>
                    <module name="UnusedLocalVariable"/>
                    <module name="VisibilityModifier"/>
                  </module>
                </module>
              </checkstyleRules>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
