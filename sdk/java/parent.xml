<?xml version="1.0" encoding="UTF-8"?>
<!-- The parent of a bot's pom.xml, which sets spades.sdk (this folder) and bot.mainClass. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>spades</groupId>
  <artifactId>spades-parent</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <grpc.version>1.85.1</grpc.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.grpc</groupId>
      <artifactId>grpc-netty</artifactId>
      <version>${grpc.version}</version>
    </dependency>
    <dependency>
      <groupId>io.grpc</groupId>
      <artifactId>grpc-protobuf-lite</artifactId>
      <version>${grpc.version}</version>
    </dependency>
    <dependency>
      <groupId>io.grpc</groupId>
      <artifactId>grpc-stub</artifactId>
      <version>${grpc.version}</version>
    </dependency>
    <dependency>
      <groupId>com.google.protobuf</groupId>
      <artifactId>protobuf-javalite</artifactId>
      <version>4.36.2</version>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter-api</artifactId>
      <version>5.14.5</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.5.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
        <configuration>
          <compilerArgs>
            <arg>-Xlint:all,-options</arg>
            <!-- Joining strings then needs no code to be generated while the clock runs. -->
            <arg>-XDstringConcat=inline</arg>
          </compilerArgs>
        </configuration>
        <executions>
          <execution>
            <id>default-compile</id>
            <configuration>
              <!-- The SDK is compiled with the bot, so nothing has to be installed first. -->
              <compileSourceRoots>
                <root>${project.build.sourceDirectory}</root>
                <root>${spades.sdk}/src/main/java</root>
                <root>${spades.sdk}/src/generated/java</root>
              </compileSourceRoots>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.6.1</version>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Makes what bot.toml runs. As a profile, so that `mvn test` leaves a playing bot alone. -->
    <profile>
      <id>bot</id>
      <build>
        <plugins>
          <!-- One small plugin in place of three keeps an offline copy of the build small. -->
          <plugin>
            <artifactId>maven-antrun-plugin</artifactId>
            <version>3.2.0</version>
            <executions>
              <execution>
                <phase>compile</phase>
                <goals>
                  <goal>run</goal>
                </goals>
                <configuration>
                  <target>
                    <delete>
                      <fileset dir="target" includes="bot.jar lib/*"/>
                    </delete>
                    <copy todir="target/lib" flatten="true">
                      <restrict>
                        <path refid="maven.runtime.classpath"/>
                        <type type="file"/>
                      </restrict>
                    </copy>
                    <pathconvert property="libraries" pathsep=" ">
                      <fileset dir="target/lib"/>
                      <chainedmapper>
                        <flattenmapper/>
                        <globmapper from="*" to="lib/*"/>
                      </chainedmapper>
                    </pathconvert>
                    <jar destfile="target/bot.jar" basedir="target/classes">
                      <manifest>
                        <attribute name="Main-Class" value="${bot.mainClass}"/>
                        <attribute name="Class-Path" value="${libraries}"/>
                      </manifest>
                    </jar>
                  </target>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
