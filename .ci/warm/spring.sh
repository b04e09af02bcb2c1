# Spring Boot and Mockito, into Maven's own repository, so that no test spends its time on fetching them.
spring_fixture=test/fixtures/generate/java/orders
spring_stamp=$TESTLOOP_TOOLS/spring-$(cksum <"$spring_fixture/pom.xml" | cut -d' ' -f1)
if [[ ! -d $spring_stamp || ! -d $HOME/.m2/repository/org/springframework/spring-test ]]; then
  mkdir -p "$spring_stamp.new"
  cp "$spring_fixture/pom.xml" "$spring_stamp.new"
  mvn --batch-mode --quiet --file "$spring_stamp.new/pom.xml" test
  rm -rf "$spring_stamp"
  mv "$spring_stamp.new" "$spring_stamp"
fi
