<?xml version="1.0" encoding="UTF-8"?>
<testsuite xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="https://maven.apache.org/surefire/maven-surefire-plugin/xsd/surefire-test-report.xsd" name="shop.CalcTest" time="0.124" tests="3" errors="0" skipped="1" failures="1">
  <testcase name="keepsZero" classname="shop.CalcTest" time="0"/>
  <testcase name="adds" classname="shop.CalcTest" time="0.025">
    <failure message="expected:&lt;3&gt; but was:&lt;-1&gt;" type="java.lang.AssertionError"><![CDATA[java.lang.AssertionError: expected:<3> but was:<-1>
	at shop.CalcTest.adds(CalcTest.java:4)
]]></failure>
  </testcase>
  <testcase name="divides" classname="shop.CalcTest" time="0">
    <skipped/>
  </testcase>
</testsuite>
